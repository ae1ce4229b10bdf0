/* What is left to do: recordings are played on to their ends by the forward sequence model, under
 * the rules. */
#include "base/random.h"
#include "math/linear.h"
#include "plan/default/model.h"

#include <string.h>

enum { PLAYS = 1000 };
/* The chance of a step that the family never does, as when one was misread. */
static const double FOREIGN_STEP = 1e-4;
/* Recordings that each role is taken to open, beside those that it does. */
static const float UNSEEN_OPENINGS = 0.05F;

/* One family after the steps so far. Its roles count from 0, and K is the end. */
typedef struct {
    const DefaultModel *model;
    const RestQuery *query;
    Family family;
    SequenceModel forward;
    bool among[LIMIT_STEPS];
    int *roles, *steps; /* those done, with room for a plan after them */
    int known;          /* roles done; fewer than the steps when some are not the family's */
    double log_chance;  /* of the steps done */
} Continuation;

static void continuation_clear(Continuation *continuation) {
    g_clear_pointer(&continuation->roles, g_free);
    g_clear_pointer(&continuation->steps, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Continuation, continuation_clear)

static const Role *role_at(const Continuation *continuation, int role) {
    return &continuation->model->families.roles[continuation->family.first_role + role];
}

/* After the first `count` of its roles. An opening's chances are counts, and so weigh the family.
 */
static void next_chances(const Continuation *continuation, int count, float *chances) {
    const Families *families = &continuation->model->families;
    int roles = continuation->family.roles, length = MIN(count, LIMIT_HORIZON);
    if (count > 0) {
        sequence_next(continuation->forward, continuation->roles + count - length, length, chances);
        return;
    }
    chances[roles] = 0;
    for (int role = 0; role < roles; role++) {
        chances[role] = UNSEEN_OPENINGS;
        for (int i = role_at(continuation, role)->first_action; i >= 0;
             i = families->next_action[i])
            chances[role] += (float)(i == 0 || families->shown->actions[i - 1].remaining == 1);
    }
}

static void continuation_init(Continuation *continuation, const DefaultModel *model,
                              const RestQuery *query, int index) {
    *continuation = (Continuation){model,
                                   query,
                                   model->families.families[index],
                                   model->family_models[index].sequences[FORWARD],
                                   .roles = g_new(int, query->count + LIMIT_HORIZON),
                                   .steps = g_new(int, query->count + LIMIT_HORIZON)};
    int role_of[LIMIT_STEPS];
    for (int role = 0; role < continuation->family.roles; role++) {
        continuation->among[role_at(continuation, role)->step] = true;
        role_of[role_at(continuation, role)->step] = role;
    }
    for (int t = 0; t < query->count; t++) {
        int step = continuation->steps[t] = query->done[t];
        float chances[LIMIT_STEPS + 1];
        next_chances(continuation, continuation->known, chances);
        double chance = continuation->among[step] ? chances[role_of[step]] : 0;
        continuation->log_chance += log(fmax(chance, 0) + FOREIGN_STEP);
        if (continuation->among[step])
            continuation->roles[continuation->known++] = role_of[step];
    }
}

/* The chances after t steps of a plan, among the roles that break no rule. */
static void allowed_chances(const Continuation *continuation, int t, float *chances) {
    const RestQuery *query = continuation->query;
    int roles = continuation->family.roles;
    bool breaks[LIMIT_STEPS];
    bool may_end = plan_rules_forbid_rest(query->rules, continuation->steps, query->count + t,
                                          continuation->among, breaks);
    next_chances(continuation, continuation->known + t, chances);
    float total = 0;
    for (int role = 0; role < roles; role++)
        total += chances[role] =
            breaks[role_at(continuation, role)->step] ? 0 : fmaxf(chances[role], FLT_MIN);
    total += chances[roles] = may_end || total == 0 ? fmaxf(chances[roles], FLT_MIN) : 0;
    for (int role = 0; role <= roles; role++)
        chances[role] /= total;
}

static int draw(const float *chances, int count, Random *random) {
    double left = random_uniform(random);
    for (int k = 0; k < count; k++)
        if ((left -= chances[k]) < 0)
            return k;
    return vector_argmax(chances, count);
}

/* Without a generator it takes the likeliest step each time. */
static Plan play(Continuation *continuation, Random *random) {
    int roles = continuation->family.roles;
    Plan plan = {.probability = 1, .task = continuation->family.task};
    while (plan.horizon < LIMIT_HORIZON) {
        float chances[LIMIT_STEPS + 1];
        allowed_chances(continuation, plan.horizon, chances);
        int role = random ? draw(chances, roles + 1, random) : vector_argmax(chances, roles + 1);
        plan.probability *= chances[role];
        if (role == roles)
            break;
        continuation->roles[continuation->known + plan.horizon] = role;
        plan.steps[plan.horizon] = continuation->steps[continuation->query->count + plan.horizon] =
            role_at(continuation, role)->step;
        plan.horizon++;
    }
    return plan;
}

static bool is_first_time(const Plan *plan, int t) {
    for (int earlier = 0; earlier < t; earlier++)
        if (plan->steps[earlier] == plan->steps[t])
            return false;
    return true;
}

static void play_family(Continuation *continuation, double share, GArray *plans) {
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(Plan));
    Random random = random_seeded(0, 0);
    int plays = (int)lround(PLAYS * share);
    for (int i = 0; plays > 0 && i <= plays; i++) {
        Plan plan = play(continuation, i ? &random : NULL);
        for (int t = 0; i > 0 && t < plan.horizon; t++)
            continuation->query->left[plan.steps[t]] += is_first_time(&plan, t) ? share / plays : 0;
        plan.probability *= share;
        if (!plans_find(own, &plan))
            g_array_append_val(own, plan);
    }
    for (guint i = 0; i < own->len; i++)
        plans_add(plans, &g_array_index(own, Plan, i));
}

/* A long way has many orders and a short way few, so the likeliest single plan often stops early.
 * The best of those whose steps are expected to be most nearly the right ones comes first. */
static void lead_with_likeliest_steps(GArray *plans, const double *left) {
    plans_keep_best(plans, (int)plans->len);
    double most = -INFINITY;
    guint best = 0;
    for (guint i = 0; i < plans->len; i++) {
        const Plan *plan = &g_array_index(plans, Plan, i);
        double gain = 0;
        for (int t = 0; t < plan->horizon; t++)
            gain += is_first_time(plan, t) ? 2 * left[plan->steps[t]] - 1 : 0;
        if (gain > most + 1e-9) {
            most = gain;
            best = i;
        }
    }
    g_array_remove_range(plans, 0, best);
}

bool default_plan_rest(const void *planner, const RestQuery *query, GArray *plans,
                       GError **error G_GNUC_UNUSED) {
    const DefaultModel *model = planner;
    int count = model->families.count;
    g_autofree float *shares = g_new(float, count);
    for (int i = 0; i < count; i++) {
        g_auto(Continuation) continuation;
        continuation_init(&continuation, model, query, i);
        shares[i] = (float)continuation.log_chance;
    }
    vector_softmax(shares, count);
    memset(query->left, 0, model->families.shown->steps * sizeof(double));
    for (int i = 0; i < count; i++) {
        g_auto(Continuation) continuation;
        continuation_init(&continuation, model, query, i);
        play_family(&continuation, isfinite(shares[i]) ? shares[i] : 0, plans);
    }
    lead_with_likeliest_steps(plans, query->left);
    return true;
}
