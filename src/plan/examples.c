#include "plan/examples.h"

/* The plan laid over a recording, so that its step t falls on one action. */
typedef struct {
    int agreeing;               /* steps */
    const Action *first, *last; /* the actions that lie under the plan */
} Overlay;

static Overlay lay_over(const Demonstrations *shown, const Action *action, const Plan *plan,
                        int t) {
    Overlay overlay = {0, action, action + MIN(action->remaining, plan->horizon - t) - 1};
    for (; t > 0 && overlay.first > shown->actions && overlay.first[-1].remaining > 1; t--)
        overlay.first--;
    for (const Action *under = overlay.first; under <= overlay.last; under++)
        overlay.agreeing += under->step == plan->steps[t++];
    return overlay;
}

static float unlikeness(Overlay overlay, const PlanQuery *query) {
    float distance = 0;
    if (query->from_step == NO_STEP)
        distance += observation_distance(query->start, overlay.first->opening);
    if (query->to_step == NO_STEP)
        distance += observation_distance(query->goal, overlay.last->closing);
    return distance;
}

void plan_examples(const Demonstrations *shown, const PlanQuery *query, const Plan *plan,
                   const bool *usable, const Action **examples) {
    for (int t = 0; t < plan->horizon; t++) {
        int most = 0;
        float least = INFINITY;
        examples[t] = NULL;
        for (const Action *action = shown->actions; action < shown->actions + shown->count;
             action++) {
            if (action->step != plan->steps[t] || (usable && !usable[action->recording]))
                continue;
            Overlay overlay = lay_over(shown, action, plan, t);
            float distance = overlay.agreeing < most ? INFINITY : unlikeness(overlay, query);
            if (overlay.agreeing > most || distance < least) {
                examples[t] = action;
                most = overlay.agreeing;
                least = distance;
            }
        }
    }
}
