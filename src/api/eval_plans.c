/* `eval plan` and `eval walk`. */
#include "api/planning.h"
#include "plan/exam.h"

static const Setting exam_settings[] = {
    {"labels", SETTING_PATH, NULL, "FILE", "The true steps of the recordings"},
    {"horizon", SETTING_INT, "3", "T", "Steps in each window", 1, LIMIT_HORIZON},
    {"protocol", SETTING_TEXT, NULL, PLAN_PROTOCOLS,
     "mgail looks 1 s to each side of a boundary, and scores only what was not trained on; as in "
     "training if not given"},
    {"stills", SETTING_FLAG, NULL, NULL, "Show the planner one sample of each observation"},
    {0},
};

static const Setting plan_settings[] = {
    {"between-steps", SETTING_FLAG, NULL, NULL,
     "Tell the planner the first and the last step, in place of observations"},
    {0},
};

enum { SHORTEST_WALK = 3 }; /* it has two observations to put in order */

static void list_walk_settings(GPtrArray *tables) {
    add_settings(tables, exam_settings);
    add_settings(tables, input_settings);
}

static void list_plan_settings(GPtrArray *tables) {
    list_walk_settings(tables);
    add_settings(tables, plan_settings);
}

/* The recordings to look at. There are none when planning between steps. */
static GPtrArray *recordings_of(Planning *planning, Call *call, bool walks, GError **error) {
    const Demonstrations *shown = &planning->trained->corpus.shown;
    if (call->inputs[0] && !settings_flag(call->settings, "between-steps"))
        return reader_recordings(&planning->reader, call, call->inputs, true, error);
    if (walks && shown->width == 0) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "the planner of %s was trained on labels alone, so it cannot order "
                    "observations; train it with the recordings",
                    call->procedure);
        return NULL;
    }
    if (shown->width == 0 || settings_flag(call->settings, "between-steps"))
        return recordings_new();
    return g_ptr_array_ref(planning->reader.procedure->recordings);
}

/* Two sets may use one name, so the first step must also lie where it did. */
static bool was_trained_on(const Corpus *corpus, SegmentRun run) {
    const Segment *row = run.rows;
    while (row < run.rows + run.count - 1 && segment_is_background(row))
        row++;
    const Demonstrations *shown = &corpus->shown;
    for (int i = 0; i < shown->count; i += shown->actions[i].remaining)
        if (g_str_equal(corpus_recording(corpus, &shown->actions[i]), row->recording))
            return fabs(shown->actions[i].end - row->end) < 1e-3;
    return false;
}

/* Under a protocol that splits the recordings, those that were trained on are left out. */
static Segments *scored_rows_new(const Corpus *corpus, Segments *labels,
                                 const PlanProtocol *protocol, int *trained_on, GError **error) {
    g_autoptr(Segments) unseen = segments_new();
    for (SegmentRun run = {0}; segments_next_run(labels, &run);) {
        bool seen = was_trained_on(corpus, run);
        *trained_on += seen;
        for (int i = 0; i < run.count && !(seen && protocol->trained_share < 1); i++)
            if (!segments_add(unseen, run.rows[i], error))
                return NULL;
    }
    return g_steal_pointer(&unseen);
}

static bool check_truth(const Call *call, const Exam *exam, bool walks, GError **error) {
    const char *path = settings_text(call->settings, "labels");
    int longest = demonstrations_longest(exam->truth), unknown = 0;
    if (longest < exam->horizon)
        return fail(error, ERROR_USAGE,
                    "%s: no recording has %d steps, the most being %d; lower --horizon", path,
                    exam->horizon, longest);
    for (int i = 0; i < exam->truth->count && !walks; i++)
        unknown += exam->truth->actions[i].step >= exam->trained->corpus.shown.steps;
    if (unknown == exam->truth->count)
        return fail(error, ERROR_INPUT,
                    "%s names none of the planner's steps; train it with --labels, or give the "
                    "steps those names with `stepwise rename`",
                    path);
    if (unknown)
        job_warn(call->job, "%s: %d of %d segments are of steps that the planner never saw", path,
                 unknown, exam->truth->count);
    return true;
}

static bool score(Call *call, const Trained *trained, CorpusSource source, bool walks,
                  GError **error) {
    g_autoptr(TaskGraph) steps = source.steps = task_graph_new();
    for (int i = 0; i < task_graph_size(trained->steps); i++)
        task_graph_add_step(steps, task_graph_step(trained->steps, i)->name);
    g_auto(Corpus) truth = {0};
    Exam exam = {trained, &truth.shown, settings_int(call->settings, "horizon"),
                 settings_flag(call->settings, "stills"), call->job};
    if (!corpus_build(&truth, source, error) || !check_truth(call, &exam, walks, error))
        return false;
    exam.tasks = truth.tasks;
    json_t *metrics = walks ? exam_walks(&exam, error) : exam_plans(&exam, error);
    if (!metrics)
        return false;
    const char *given = !truth.shown.width ? "steps" : exam.stills ? "stills" : "observations";
    call->json = json_pack("{ss ss ss si si}", "protocol", source.protocol->name, "planner",
                           trained->kind->name, "given", given, "horizon", exam.horizon,
                           "recordings", truth.shown.recordings);
    json_object_update_new(call->json, metrics);
    return true;
}

static bool evaluate(Call *call, bool walks, GError **error) {
    if (!settings_given(call->settings, "labels"))
        return fail(error, ERROR_USAGE, "eval needs the true steps; give --labels FILE");
    if (walks && settings_int(call->settings, "horizon") < SHORTEST_WALK)
        return fail(error, ERROR_USAGE,
                    "a shorter walk-through has nothing to put in order; give a --horizon of at "
                    "least %d",
                    SHORTEST_WALK);
    g_auto(Planning) planning = {0};
    if (!planning_open(&planning, call, error))
        return false;
    const Trained *trained = planning.trained;
    const PlanProtocol *own = plan_protocol_named(settings_text(trained->settings, "protocol"));
    const PlanProtocol *asked = plan_protocol_named(settings_text(call->settings, "protocol"));
    g_autoptr(GPtrArray) recordings = recordings_of(&planning, call, walks, error);
    g_autoptr(Segments) labels = recordings ? planning_labels(call, recordings, error) : NULL;
    CorpusSource source = {labels, NULL, recordings, asked ? asked : own,
                           trained->corpus.shown.span};
    int trained_on = 0;
    g_autoptr(Segments) rows =
        labels ? scored_rows_new(&trained->corpus, labels, source.protocol, &trained_on, error)
               : NULL;
    if (!rows || (source.protocol != own &&
                  !plan_protocol_span(source.protocol, labels, &source.span, error)))
        return false;
    source.segments = rows->count ? rows : labels;
    if (trained_on && source.segments->count == labels->count)
        job_warn(call->job,
                 "the planner was trained on %d of these recordings, which flatters its score; "
                 "score others, or hold some out with `train-planner --protocol mgail`",
                 trained_on);
    return score(call, trained, source, walks, error);
}

static bool run_plan(Call *call, GError **error) {
    return evaluate(call, false, error);
}

static bool run_walk(Call *call, GError **error) {
    return evaluate(call, true, error);
}

const Command eval_plan_command = {"eval plan", NEEDS_PROCEDURE, list_plan_settings, run_plan};
const Command eval_walk_command = {"eval walk", NEEDS_PROCEDURE, list_walk_settings, run_walk};

StwStatus stw_eval_plan(StwContext *context, const char *procedure, const char *const *inputs,
                        const StwOptions *options, StwResult **result) {
    return command_run(&eval_plan_command, (Call){.procedure = procedure, .inputs = inputs},
                       context, options, result);
}

StwStatus stw_eval_walk(StwContext *context, const char *procedure, const char *const *inputs,
                        const StwOptions *options, StwResult **result) {
    return command_run(&eval_walk_command, (Call){.procedure = procedure, .inputs = inputs},
                       context, options, result);
}
