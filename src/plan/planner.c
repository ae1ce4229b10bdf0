#include "plan/planner.h"

#include <string.h>

static const Planner *const planners[] = {
    &default_planner,        &ext_mgail_planner, &int_mgail_planner, &ddn_planner,     &upn_planner,
    &causal_infogan_planner, &table_planner,     &nearest_planner,   &uniform_planner,
};

void planner_list_settings(GPtrArray *tables) {
    for (size_t i = 0; i < G_N_ELEMENTS(planners); i++) {
        const Setting *table = planners[i]->settings;
        if (table && !g_ptr_array_find(tables, table, NULL))
            g_ptr_array_add(tables, (Setting *)table);
    }
}

const Planner *planner_named(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(planners); i++) {
        if (g_str_equal(planners[i]->name, name))
            return planners[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", planners[i]->name);
    }
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "there is no planner '%s'; choose from %s",
                name, names->str);
    return NULL;
}

Plan *plans_find(GArray *plans, const Plan *plan) {
    for (guint i = 0; i < plans->len; i++) {
        Plan *known = &g_array_index(plans, Plan, i);
        if (known->horizon == plan->horizon &&
            memcmp(known->steps, plan->steps, plan->horizon * sizeof(int)) == 0)
            return known;
    }
    return NULL;
}

void plans_add(GArray *plans, const Plan *plan) {
    Plan *known = plans_find(plans, plan);
    if (known)
        known->probability += plan->probability;
    else
        g_array_append_vals(plans, plan, 1);
}

Plan plan_of_window(const Demonstrations *shown, Window window, double probability) {
    Plan plan = {.horizon = window.horizon, .probability = probability};
    for (int t = 0; t < window.horizon; t++)
        plan.steps[t] = window_step(shown, window, t);
    return plan;
}

static int compare_plans(const void *left, const void *right) {
    const Plan *a = left, *b = right;
    return (a->probability < b->probability) - (a->probability > b->probability);
}

void plans_keep_best(GArray *plans, int top) {
    g_array_sort(plans, compare_plans); /* stable, so ties keep the planner's order */
    g_array_set_size(plans, MIN(plans->len, (guint)top));
}
