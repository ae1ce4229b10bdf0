#include "plan/trained.h"

#include "plan/nearest.h"
#include "plan/ordering.h"

static bool all_finite(Matrix matrix) {
    for (size_t i = 0; i < matrix_size(matrix); i++)
        if (!isfinite(matrix.data[i]))
            return false;
    return true;
}

static bool check_tensors(const Tensors *tensors, GError **error) {
    g_autofree const char **names = tensors_names_new(tensors);
    for (const char **name = names; *name; name++)
        if (!all_finite(tensors_find(tensors, *name)))
            return fail(error, ERROR_INPUT, "the tensor '%s' is not finite", *name);
    return true;
}

static bool read_kind(Trained *trained, const json_t *object, GError **error) {
    const char *name = json_get_text(object, "name");
    double version = json_get_number(object, "version");
    if (version > PLANNER_VERSION)
        return fail(error, ERROR_INPUT,
                    "it has version %g, and this stepwise reads up to version %d", version,
                    PLANNER_VERSION);
    if (!name || version != PLANNER_VERSION)
        return fail(error, ERROR_INPUT, "it has no name or no version");
    trained->kind = planner_named(name, error);
    trained->settings = settings_load(json_object_get(object, "settings"));
    return trained->kind && settings_declare(trained->settings, training_settings, error) &&
           settings_declare(trained->settings, trained->kind->settings, error);
}

static bool read_steps(Trained *trained, const json_t *list, const TaskGraph *graph,
                       GError **error) {
    trained->steps = task_graph_new();
    if (json_array_size(list) > LIMIT_STEPS)
        return fail(error, ERROR_LIMIT, "it has more than %d steps", LIMIT_STEPS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *step = json_array_get(list, i), *id = json_object_get(step, "id");
        int own = json_is_integer(id) ? task_graph_find_id(graph, json_integer_value(id)) : -1;
        const char *name =
            own < 0 ? json_get_text(step, "name") : task_graph_step(graph, own)->name;
        if (!name)
            return fail(error, ERROR_INPUT, "one of its steps has no name");
        task_graph_add_step(trained->steps, name);
    }
    return true;
}

Trained *trained_open(const json_t *object, const Tensors *tensors, const TaskGraph *graph,
                      bool graph_edited, GError **error) {
    g_autoptr(Trained) trained = g_new0(Trained, 1);
    trained->tensors = tensors;
    if (!read_kind(trained, object, error) || !check_tensors(tensors, error) ||
        !read_steps(trained, json_object_get(object, "steps"), graph, error) ||
        !plan_rules_init(&trained->rules, trained->steps, graph, graph_edited, error) ||
        !corpus_restore(&trained->corpus, tensors, object, task_graph_size(trained->steps), error))
        return NULL;
    PlannerModel model = {tensors, trained->settings, &trained->corpus.shown};
    trained->loaded = trained->kind->load(&model, error);
    return trained->loaded ? g_steal_pointer(&trained) : NULL;
}

void trained_free(Trained *trained) {
    if (!trained)
        return;
    if (trained->loaded && trained->kind->free)
        trained->kind->free(trained->loaded);
    g_clear_pointer(&trained->settings, settings_free);
    g_clear_pointer(&trained->steps, task_graph_free);
    corpus_clear(&trained->corpus);
    plan_rules_clear(&trained->rules);
    g_free(trained);
}

bool trained_check_horizon(const Trained *trained, int horizon, GError **error) {
    int most = MIN(LIMIT_HORIZON, demonstrations_longest(&trained->corpus.shown));
    return horizon <= most ||
           fail(error, ERROR_USAGE,
                "the horizon is %d, but the planner saw no recording with that many steps; give "
                "one from 1 to %d",
                horizon, most);
}

bool trained_check_observation(const Trained *trained, Observation observation, GError **error) {
    int width = trained->corpus.shown.width;
    if (width == 0)
        return fail(error, ERROR_USAGE,
                    "the planner was trained on labels alone, so it cannot look at observations; "
                    "use --from-step and --to-step, or train it with the recordings");
    return observation.rows.cols == width ||
           fail(error, ERROR_INPUT,
                "the planner was trained on other features; run `stepwise train-planner` again");
}

static bool check_query(const Trained *trained, const PlanQuery *query, GError **error) {
    const Planner *kind = trained->kind;
    bool from_named = query->from_step != NO_STEP, to_named = query->to_step != NO_STEP;
    if (!kind->plan)
        return fail(error, ERROR_USAGE,
                    "the planner '%s' knows no steps, and only serves `walk`; train another",
                    kind->name);
    if ((from_named || to_named) && !kind->takes_steps)
        return fail(error, ERROR_USAGE,
                    "the planner '%s' plans between observations only; give --start and --goal, or "
                    "train the default planner",
                    kind->name);
    if ((from_named || to_named) && !kind->chooses_horizon && query->horizon == 0)
        return fail(error, ERROR_USAGE,
                    "the planner '%s' cannot choose the number of steps; give --horizon",
                    kind->name);
    if (from_named && to_named && query->from_step != query->to_step && query->horizon == 1)
        return fail(error, ERROR_USAGE,
                    "a plan includes its first and its last step, so give a horizon of at least 2");
    return trained_check_horizon(trained, query->horizon, error) &&
           (from_named || trained_check_observation(trained, query->start, error)) &&
           (to_named || trained_check_observation(trained, query->goal, error));
}

static bool check_plans(const GArray *plans, GError **error) {
    bool usable = plans->len > 0;
    for (guint i = 0; i < plans->len; i++)
        usable &= isfinite(g_array_index(plans, Plan, i).probability);
    return usable || fail(error, ERROR_INPUT,
                          "the planner finds no plan; run `stepwise train-planner` again");
}

static bool breaks_rules(const PlanRules *rules, const Plan *plan) {
    return plan_rules_first_broken(rules, plan->steps, plan->horizon) >= 0;
}

/* Of sorted plans; the rest share their probability. All stay when none keeps the rules, or when
 * the best is still ahead of those that do at these odds. */
static void drop_rule_breakers(const PlanRules *rules, double odds, GArray *plans) {
    Plan *all = (Plan *)plans->data;
    guint first = 0, kept = 0;
    while (first < plans->len && breaks_rules(rules, &all[first]))
        first++;
    if (first == plans->len || all[first].probability < odds * all->probability)
        return;
    double dropped = 0, total = DBL_MIN;
    for (guint i = 0; i < plans->len; i++)
        if (breaks_rules(rules, &all[i]))
            dropped += all[i].probability;
        else
            total += (all[kept++] = all[i]).probability;
    g_array_set_size(plans, kept);
    for (guint i = 0; i < kept; i++)
        all[i].probability /= fmax(1 - dropped, total);
}

GArray *trained_plan(const Trained *trained, PlanQuery query, GError **error) {
    if (!check_query(trained, &query, error))
        return NULL;
    if (query.horizon == 0 && !trained->kind->chooses_horizon) {
        Window window;
        if (!nearest_window(&trained->corpus.shown, query.start, query.goal, 0, &window, error))
            return NULL;
        query.horizon = window.horizon;
    }
    query.rules = &trained->rules;
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(Plan));
    if (!trained->kind->plan(trained->loaded, &query, plans, error) || !check_plans(plans, error))
        return NULL;
    plans_keep_best(plans, (int)plans->len);
    if (!trained->kind->is_baseline)
        drop_rule_breakers(&trained->rules, trained->kind->weighs_rules ? 1 : trained->rules.odds,
                           plans);
    plans_keep_best(plans, query.top);
    for (guint i = 0; i < plans->len && !trained->kind->knows_tasks; i++) {
        Plan *plan = &g_array_index(plans, Plan, i);
        plan->task = demonstrations_task_of(&trained->corpus.shown, plan->steps, plan->horizon);
    }
    return g_steal_pointer(&plans);
}

GArray *trained_plan_rest(const Trained *trained, RestQuery query, GError **error) {
    if (!trained->kind->plan_rest) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "the planner '%s' needs a goal; give --start and --goal, or train the default "
                    "planner",
                    trained->kind->name);
        return NULL;
    }
    query.rules = &trained->rules;
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(Plan));
    if (!trained->kind->plan_rest(trained->loaded, &query, plans, error) ||
        !check_plans(plans, error))
        return NULL;
    plans_keep_best(plans, query.top);
    return g_steal_pointer(&plans);
}

bool trained_check_direction(const Trained *trained, PlanQuery query, bool *backwards,
                             GError **error) {
    /* Ends from two tasks weigh next to nothing either way round. */
    static const double FAR_LIKELIER = 5, LEAST_WEIGHT = 1e-3;
    PlanQuery swapped = query;
    swapped.start = query.goal;
    swapped.goal = query.start;
    swapped.from_step = query.to_step;
    swapped.to_step = query.from_step;
    double weight = 0, swapped_weight = 0;
    if (trained->kind->weigh &&
        (!trained->kind->weigh(trained->loaded, &query, &weight, error) ||
         !trained->kind->weigh(trained->loaded, &swapped, &swapped_weight, error)))
        return false;
    *backwards = swapped_weight > FAR_LIKELIER * fmax(weight, LEAST_WEIGHT);
    return true;
}

bool trained_walk(const Trained *trained, const Observation *observations, int count, int *order,
                  GError **error) {
    const Planner *kind = trained->kind;
    g_auto(Matrix) next = {0}, before = {0}, distance = {0};
    if (!trained_check_observation(trained, observations[0], error) ||
        !matrix_alloc(&next, count, count, error) || !matrix_alloc(&before, count, count, error) ||
        !matrix_alloc(&distance, count, count, error) ||
        (kind->score_transitions &&
         !kind->score_transitions(trained->loaded, observations, count, next, error)) ||
        (kind->score_precedence &&
         !kind->score_precedence(trained->loaded, observations, count, before, error)))
        return false;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            matrix_row(distance, i)[j] = matrix_row(distance, j)[i] =
                sqrtf(observation_distance(observations[i], observations[j]));
    if (!all_finite(next) || !all_finite(before) || !all_finite(distance))
        return fail(error, ERROR_INPUT,
                    "the planner cannot score these observations; run `stepwise train-planner` "
                    "again");
    return order_find((OrderScores){next, before, distance}, order, error);
}

bool trained_walk_as_published(const Trained *trained, const Observation *observations, int count,
                               int *order, GError **error) {
    g_auto(Matrix) next = {0}, none = {0};
    return trained_check_observation(trained, observations[0], error) &&
           matrix_alloc(&next, count, count, error) && matrix_alloc(&none, count, count, error) &&
           trained->kind->score_as_published(trained->loaded, observations, count, next, error) &&
           order_find((OrderScores){next, none, none}, order, error);
}
