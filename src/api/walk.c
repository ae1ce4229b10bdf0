#include "api/outputs.h"
#include "api/planning.h"
#include "media/contact_sheet.h"
#include "plan/examples.h"
#include "plan/nearest.h"
#include "plan/ordering.h"
#include "report/pages.h"

static const Setting walk_settings[] = {
    {"start", SETTING_PATH, NULL, "OBSERVATION",
     "A picture, a short recording, or RECORDING@SECONDS"},
    {"goal", SETTING_PATH, NULL, "OBSERVATION", "The same, for where the walk-through ends"},
    {"horizon", SETTING_INT, NULL, "T",
     "With no observations: the steps to go through; chosen if not given", 1, LIMIT_HORIZON},
    {"output", SETTING_PATH, NULL, "FILE",
     "The strip (.html, .png or .jpg), or the result as .json"},
    {"format", SETTING_TEXT, NULL, "html|json", "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, walk_settings);
    add_settings(tables, input_settings);
}

/* The start, the observations in their order, and the goal. */
typedef struct {
    int count;
    Moment moments[LIMIT_WALK + 2];
    json_t *order; /* the texts of those between */
} Strip;

static bool put_in_order(Planning *planning, Call *call, const Sight ends[2], Strip *strip,
                         json_t *warnings, GError **error) {
    int between = (int)g_strv_length((char **)call->inputs), order[LIMIT_WALK + 2];
    Sight sights[LIMIT_WALK + 2] = {ends[0]};
    Observation observations[LIMIT_WALK + 2];
    for (int i = 0; i < between; i++)
        if (!planning_observe(planning, call, call->inputs[i], &sights[i + 1], warnings, error))
            return false;
    sights[between + 1] = ends[1];
    for (int i = 0; i < between + 2; i++)
        observations[i] = sights[i].observation;
    if (between > EXACT_ORDER_SIZE)
        job_note(call->job, "With more than %d observations, the search may miss the best order.",
                 EXACT_ORDER_SIZE);
    if (!trained_walk(planning->trained, observations, between + 2, order, error))
        return false;
    for (int place = 1; place <= between; place++) {
        strip->moments[strip->count++] = sights[order[place]].moment;
        json_array_append_new(strip->order, json_text(call->inputs[order[place] - 1]));
    }
    return true;
}

/* A planner that knows no steps follows the demonstration whose ends look most alike. */
static bool best_plan(const Trained *trained, const PlanQuery *query, Plan *plan, GError **error) {
    if (trained->kind->plan) {
        g_autoptr(GArray) plans = trained_plan(trained, *query, error);
        if (plans)
            *plan = g_array_index(plans, Plan, 0);
        return plans != NULL;
    }
    const Demonstrations *shown = &trained->corpus.shown;
    Window window;
    if (!trained_check_horizon(trained, query->horizon, error) ||
        !nearest_window(shown, query->start, query->goal, query->horizon, &window, error))
        return false;
    *plan = plan_of_window(shown, window, 1);
    return true;
}

/* The opening of each step after the first, from the recordings that the procedure keeps. */
static bool retrieve(const Planning *planning, const Call *call, const Sight ends[2], Strip *strip,
                     GError **error) {
    const Trained *trained = planning->trained;
    const Corpus *corpus = &trained->corpus;
    const GPtrArray *own = planning->reader.procedure->recordings;
    PlanQuery query = {ends[0].observation,
                       ends[1].observation,
                       NO_STEP,
                       NO_STEP,
                       settings_int(call->settings, "horizon"),
                       .top = 1};
    Plan plan;
    if (!best_plan(trained, &query, &plan, error))
        return false;
    g_autofree bool *kept = g_new(bool, corpus->recordings->len);
    for (guint i = 0; i < corpus->recordings->len; i++)
        kept[i] = recordings_index(own, corpus->recordings->pdata[i]) >= 0;
    const Action *examples[LIMIT_HORIZON];
    plan_examples(&corpus->shown, &query, &plan, kept, examples);
    for (int t = 1; t < plan.horizon; t++) {
        const Action *action = examples[t];
        const char *step = task_graph_step(trained->steps, plan.steps[t])->name;
        if (!action)
            return fail(error, ERROR_USAGE,
                        "the planner saw '%s' in none of the recordings that %s keeps; name the "
                        "observations to put in order",
                        step, call->procedure);
        const char *name = corpus_recording(corpus, action);
        double time = action->start + fmin(corpus->shown.span, action->end - action->start) / 2;
        strip->moments[strip->count++] =
            (Moment){recordings_at(own, recordings_index(own, name)), time, step};
        json_array_append_new(strip->order, json_sprintf("%s@%.3f", name, time));
    }
    return true;
}

static bool check_flags(const Call *call, GError **error) {
    int given = (int)g_strv_length((char **)call->inputs);
    int horizon = settings_int(call->settings, "horizon");
    if (!settings_given(call->settings, "start") || !settings_given(call->settings, "goal"))
        return fail(error, ERROR_USAGE, "walk needs both ends; give --start and --goal");
    if (given > LIMIT_WALK)
        return fail(error, ERROR_LIMIT, "%d observations are too many; give at most %d", given,
                    LIMIT_WALK);
    return !given || !horizon || horizon == given + 1 ||
           fail(error, ERROR_USAGE,
                "--horizon is %d, but %d observations between the ends make it %d; leave it out",
                horizon, given, given + 1);
}

static bool write_output(Output output, Call *call, const Procedure *procedure, Strip *strip,
                         GError **error) {
    if (!output.format)
        return true;
    if (output_is(output, "json"))
        return output_json(output, call, call->json, error);
    if (output_is(output, "html"))
        return walk_page_write(output.path, procedure, strip->moments, strip->count, error);
    strip->moments[0].caption = "Start";
    strip->moments[strip->count - 1].caption = "Goal";
    return contact_sheet_write(strip->moments, strip->count, output.path, call->job, error);
}

static bool run(Call *call, GError **error) {
    const char *start = settings_text(call->settings, "start");
    const char *goal = settings_text(call->settings, "goal");
    g_auto(Planning) planning = {0};
    g_autoptr(json_t) order = json_array(), warnings = json_array();
    Sight ends[2];
    Output output;
    if (!output_choose(&output, call, "html|png|jpg|jpeg|json", "html", error) ||
        !check_flags(call, error) || !planning_open(&planning, call, error) ||
        !planning_observe(&planning, call, start, &ends[0], warnings, error) ||
        !planning_observe(&planning, call, goal, &ends[1], warnings, error))
        return false;
    Strip strip = {1, {ends[0].moment}, order};
    if (call->inputs[0] ? !put_in_order(&planning, call, ends, &strip, warnings, error)
                        : !retrieve(&planning, call, ends, &strip, error))
        return false;
    strip.moments[strip.count++] = ends[1].moment;
    call->json = json_pack("{sO so so sO}", "order", order, "start", json_text(start), "goal",
                           json_text(goal), "warnings", warnings);
    return write_output(output, call, planning.reader.procedure, &strip, error);
}

const Command walk_command = {"walk", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_walk(StwContext *context, const char *procedure, const char *const *observations,
                   const StwOptions *options, StwResult **result) {
    return command_run(&walk_command, (Call){.procedure = procedure, .inputs = observations},
                       context, options, result);
}
