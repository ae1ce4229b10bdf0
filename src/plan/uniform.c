/* The baseline `uniform`: every step, and every order, is as likely as any other. */
#include "base/random.h"
#include "plan/planner.h"

typedef struct {
    int steps;
    uint64_t seed;
} Uniform;

static void *load(const PlannerModel *model, GError **error G_GNUC_UNUSED) {
    Uniform *uniform = g_new(Uniform, 1);
    *uniform = (Uniform){model->shown->steps, settings_int(model->settings, "seed")};
    return uniform;
}

static int named_step(const PlanQuery *query, int t) {
    if (t == 0 && query->from_step != NO_STEP)
        return query->from_step;
    return t == query->horizon - 1 ? query->to_step : NO_STEP;
}

static bool plan(const void *planner, const PlanQuery *query, GArray *plans,
                 GError **error G_GNUC_UNUSED) {
    const Uniform *uniform = planner;
    Random random = random_seeded(uniform->seed, query->seed);
    Plan drawn = {.horizon = query->horizon};
    double probability = 1;
    for (int t = 0; t < query->horizon; t++)
        probability /= named_step(query, t) == NO_STEP ? uniform->steps : 1;
    for (int i = 0; i < query->top; i++) {
        for (int t = 0; t < query->horizon; t++) {
            int step = named_step(query, t);
            drawn.steps[t] = step == NO_STEP ? random_below(&random, uniform->steps) : step;
        }
        plans_add(plans, &drawn);
        g_array_index(plans, Plan, plans->len - 1).probability = probability;
    }
    return true;
}

static bool score_transitions(const void *planner, const Observation *observations, int count,
                              Matrix scores, GError **error G_GNUC_UNUSED) {
    const Uniform *uniform = planner;
    for (int i = 0; i < count; i++) {
        /* Seeded by what is seen, so that each walk-through draws its own order. */
        g_autoptr(GBytes) seen = g_bytes_new_static(
            observations[i].rows.data, matrix_size(observations[i].rows) * sizeof(float));
        Random random = random_seeded(uniform->seed, g_bytes_hash(seen));
        for (int j = 0; j < count; j++)
            matrix_row(scores, i)[j] = (float)random_uniform(&random);
    }
    return true;
}

const Planner uniform_planner = {
    .name = "uniform",
    .is_baseline = true,
    .takes_steps = true,
    .load = load,
    .free = g_free,
    .plan = plan,
    .score_transitions = score_transitions,
};
