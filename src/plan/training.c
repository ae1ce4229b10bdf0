#include "plan/context_map.h"
#include "plan/familiar.h"
#include "plan/trained.h"

const Setting training_settings[] = {
    {"planner", SETTING_TEXT, "default", "NAME",
     "Which planner: default, ext-mgail, int-mgail, ddn, upn, causal-infogan, table, nearest or "
     "uniform"},
    {"horizon", SETTING_INT, NULL, "T",
     "Train a neural planner for this number of steps alone, in place of 2 to 6", 1, LIMIT_HORIZON},
    {"protocol", SETTING_TEXT, "pdpp", PLAN_PROTOCOLS,
     "mgail looks 1 s to each side of a boundary, and trains on 70% of each task"},
    {"seed", SETTING_INT, "0", "N", "Seed of the random numbers", 0, G_MAXINT},
    {0},
};

enum { USUAL_SHORTEST = 2, USUAL_LONGEST = 6 };

static bool choose_horizons(PlannerProblem *problem, GError **error) {
    int most = demonstrations_longest(problem->shown);
    int given = settings_int(problem->settings, "horizon");
    if (most == 0)
        return fail(error, ERROR_INPUT,
                    "there is no step to train on, only background; label some steps");
    if (given > most)
        return fail(error, ERROR_USAGE,
                    "--horizon is %d, but no recording has more than %d steps; lower it", given,
                    most);
    problem->shortest = given ? given : MIN(USUAL_SHORTEST, most);
    problem->longest = given ? given : MIN(USUAL_LONGEST, most);
    return true;
}

static json_t *steps_to_json(const Training *training) {
    json_t *list = json_array();
    for (int i = 0; i < task_graph_size(training->steps); i++) {
        const char *name = task_graph_step(training->steps, i)->name;
        int own = task_graph_find(training->graph, name);
        json_t *id =
            own < 0 ? json_null() : json_integer(task_graph_step(training->graph, own)->id);
        json_array_append_new(list, json_pack("{so ss}", "id", id, "name", name));
    }
    return list;
}

static bool add_contexts(const Training *training, const PlannerProblem *problem, json_t *object,
                         const Tensors *tensors, GError **error) {
    g_autoptr(Trained) trained = trained_open(object, tensors, training->graph, false, error);
    json_t *contexts = trained ? context_map_new(trained, problem, training->graph, error) : NULL;
    return contexts && json_object_set_new(object, "contexts", contexts) == 0;
}

json_t *planner_train(const Training *training, Tensors *tensors, GError **error) {
    const Planner *kind = planner_named(settings_text(training->settings, "planner"), error);
    PlannerProblem problem = {&training->corpus->shown, .settings = training->settings,
                              .job = training->job};
    if (!kind || !choose_horizons(&problem, error))
        return NULL;
    bool sees = problem.shown->width > 0;
    if (!sees && !kind->takes_steps) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "the planner '%s' learns from what it sees; give the recordings too, or train "
                    "the default planner on the labels alone",
                    kind->name);
        return NULL;
    }
    json_t *settings = json_object(), *curves = json_array();
    g_autoptr(json_t) object =
        json_pack("{si ss so so so}", "version", PLANNER_VERSION, "name", kind->name, "settings",
                  settings, "steps", steps_to_json(training), "curves", curves);
    settings_save(training->settings, training_settings, settings);
    settings_save(training->settings, kind->settings, settings);
    if ((kind->train && !kind->train(&problem, tensors, curves, error)) ||
        !corpus_store(training->corpus, tensors, object, error) ||
        (sees && !familiar_fit(problem.shown, tensors, error)) ||
        (sees && kind->context && !add_contexts(training, &problem, object, tensors, error)))
        return NULL;
    return g_steal_pointer(&object);
}
