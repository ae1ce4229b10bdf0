#include "plan/edge_samples.h"

#include <math.h>

/* Beside the observation itself: single rows of it, observations one and two spans further into the
 * action, single rows from all over the action, and two of the pause before a start or after a
 * goal. */
enum { OWN_STILLS = 3, SHIFTS = 2, INNER_STILLS = 4, PAUSE_STILLS = 2 };
G_STATIC_ASSERT(1 + OWN_STILLS + SHIFTS + INNER_STILLS + PAUSE_STILLS == MOST_EDGE_SAMPLES);
/* Of each, where the observation itself has 1. The second shift has half the first's. */
static const float OWN_WEIGHT = 0.25F, SHIFTED_WEIGHT = 1, OTHER_WEIGHT = 0.1F;
enum { MOST_SAMPLES = 60000 }; /* past this, each observation gives a few of its own in turn */

static Observation still_at(const Action *action, double time) {
    return observation_still((Observation){action->source->features},
                             recording_row(action->source, time));
}

/* The far end of the pause beside an action. */
static double pause_limit(const Demonstrations *shown, const Action *action, Side side) {
    if (side == CLOSING)
        return action->remaining > 1 ? action[1].start : action->source->end;
    return action > shown->actions && action[-1].remaining > 1 ? action[-1].end
                                                               : action->source->start;
}

static int list_all(const Demonstrations *shown, int state, EdgeSample *samples) {
    const Action *action = &shown->actions[state / SIDES];
    Side side = (Side)(state % SIDES);
    Observation own = demonstrations_observation(shown, state);
    int count = 0;
    samples[count++] = (EdgeSample){own, 1};
    for (int i = 0; i < OWN_STILLS; i++)
        samples[count++] = (EdgeSample){
            observation_still(own, i * (own.rows.rows - 1) / (OWN_STILLS - 1)), OWN_WEIGHT};
    if (!action->source)
        return count;
    double length = action->end - action->start, span = fmin(shown->span, length);
    for (int i = 1; i <= SHIFTS; i++) {
        double shift = fmin(i * span, length - span);
        double from = side == OPENING ? action->start + shift : action->end - span - shift;
        samples[count++] = (EdgeSample){observation_between(action->source, from, from + span),
                                        SHIFTED_WEIGHT / (float)i};
    }
    for (int i = 1; i <= INNER_STILLS; i++)
        samples[count++] = (EdgeSample){
            still_at(action, action->start + length * i / (INNER_STILLS + 1)), OTHER_WEIGHT};
    double limit = pause_limit(shown, action, side), half_row = 0.5 / action->source->rate;
    double from = side == OPENING ? limit : action->end,
           to = side == OPENING ? action->start : limit;
    if (to - from >= 2 * half_row) {
        samples[count++] = (EdgeSample){
            still_at(action, side == OPENING ? from + half_row : to - half_row), OTHER_WEIGHT};
        samples[count++] = (EdgeSample){still_at(action, (from + to) / 2), OTHER_WEIGHT};
    }
    return count;
}

int edge_samples_most(const Demonstrations *shown) {
    return CLAMP(MOST_SAMPLES / (SIDES * shown->count), 1, MOST_EDGE_SAMPLES);
}

int edge_samples(const Demonstrations *shown, int state, EdgeSample *samples) {
    EdgeSample all[MOST_EDGE_SAMPLES];
    int count = list_all(shown, state, all), taken = MIN(count, edge_samples_most(shown));
    float total = 0;
    for (int i = 0; i < taken; i++) { /* the observation itself, and the others in turn */
        samples[i] = all[i ? 1 + (state / SIDES + i) % (count - 1) : 0];
        total += samples[i].weight;
    }
    for (int i = 0; i < taken; i++)
        samples[i].weight /= total;
    return taken;
}
