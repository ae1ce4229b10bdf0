#include "api/outputs.h"
#include "api/planning.h"
#include "api/so_far.h"
#include "formats/csv.h"
#include "plan/examples.h"
#include "report/pages.h"

#include <string.h>

static const Setting plan_settings[] = {
    {"start", SETTING_PATH, NULL, "OBSERVATION",
     "A picture, a short recording, or RECORDING@SECONDS"},
    {"goal", SETTING_PATH, NULL, "OBSERVATION", "The same, for where the plan must end"},
    {"from-step", SETTING_TEXT, NULL, "STEP", "The plan's first step, in place of --start"},
    {"to-step", SETTING_TEXT, NULL, "STEP", "The plan's last step, in place of --goal"},
    {"so-far", SETTING_PATH, NULL, "RECORDING",
     "Plan what is left to do after this recording, or after RECORDING@SECONDS"},
    {"horizon", SETTING_INT, NULL, "T",
     "Steps in a plan, the first and the last included; chosen if not given", 1, LIMIT_HORIZON},
    {"top", SETTING_INT, "3", "N", "The most plans to give", 1, LIMIT_PLANS},
    {"queries", SETTING_PATH, NULL, "FILE", "Plan for each row of a CSV with start,goal,horizon"},
    {"output", SETTING_PATH, NULL, "FILE", "A storyboard (.html), or the result as .json"},
    {"format", SETTING_TEXT, NULL, "html|json", "In place of the output's extension"},
    {0},
};

/* Unless --top asks for it, a plan this much less likely than the best is no alternative. */
static const double LEAST_ALTERNATIVE = 0.05;
enum { TIME_DECIMALS = 3 };

static void list_settings(GPtrArray *tables) {
    add_settings(tables, plan_settings);
    add_settings(tables, input_settings);
}

/* One end of a plan: either of the two is given. */
typedef struct {
    const char *observation, *step;
} End;

typedef struct {
    End start, goal;
    int horizon;
    Sight from, to; /* set when it is answered */
} Question;

static bool read_end(Planning *planning, Call *call, End end, Sight *sight, int *step,
                     json_t *warnings, GError **error) {
    *step = NO_STEP;
    if (end.observation)
        return planning_observe(planning, call, end.observation, sight, warnings, error);
    *step = task_graph_need(planning->trained->steps, end.step, error);
    return *step >= 0;
}

static json_t *example_to_json(const Corpus *corpus, const Action *action) {
    if (!action)
        return json_null();
    return json_pack("{ss so so}", "recording", corpus_recording(corpus, action), "start",
                     json_rounded(action->start, TIME_DECIMALS), "end",
                     json_rounded(action->end, TIME_DECIMALS));
}

static json_t *step_name_new(const Trained *trained, int step) {
    return json_string(task_graph_step(trained->steps, step)->name);
}

static json_t *plan_to_json(const Trained *trained, const PlanQuery *query, const Plan *plan) {
    const Action *actions[LIMIT_HORIZON];
    plan_examples(&trained->corpus.shown, query, plan, NULL, actions);
    json_t *steps = json_array(), *examples = json_array();
    for (int t = 0; t < plan->horizon; t++) {
        json_array_append_new(steps, step_name_new(trained, plan->steps[t]));
        json_array_append_new(examples, example_to_json(&trained->corpus, actions[t]));
    }
    /* Rounded down, so that the probabilities never add up to more than 1. */
    double probability = fmin(1, plan->probability), digits = 1e9;
    const char *task = trained->corpus.tasks->pdata[plan->task];
    return json_pack("{so sf so ss?}", "steps", steps, "probability",
                     probability * digits >= 1 ? floor(probability * digits) / digits : probability,
                     "examples", examples, "task", *task ? task : NULL);
}

static json_t *plans_to_json(const Trained *trained, const Call *call, const PlanQuery *query,
                             const GArray *found) {
    const Plan *plans = (const Plan *)found->data;
    double least =
        settings_given(call->settings, "top") ? 0 : LEAST_ALTERNATIVE * plans->probability;
    json_t *list = json_array();
    for (guint i = 0; i < found->len && plans[i].probability >= least; i++)
        json_array_append_new(list, plan_to_json(trained, query, &plans[i]));
    return list;
}

static void warn_of_broken_rule(const Trained *trained, Call *call, const Plan *plan,
                                json_t *warnings) {
    int t = plan_rules_first_broken(&trained->rules, plan->steps, plan->horizon);
    if (t >= 0)
        planning_warn(call, warnings,
                      "the task graph does not allow '%s' as step %d of this plan; check the two "
                      "ends and the horizon",
                      task_graph_step(trained->steps, plan->steps[t])->name, t + 1);
}

static json_t *answer_new(Planning *planning, Call *call, Question *question, GError **error) {
    g_autoptr(json_t) warnings = json_array();
    PlanQuery query = {.horizon = question->horizon, .top = settings_int(call->settings, "top")};
    if (!trained_check_horizon(planning->trained, query.horizon, error) ||
        !read_end(planning, call, question->start, &question->from, &query.from_step, warnings,
                  error) ||
        !read_end(planning, call, question->goal, &question->to, &query.to_step, warnings, error))
        return NULL;
    query.start = question->from.observation;
    query.goal = question->to.observation;
    g_autoptr(GArray) found = trained_plan(planning->trained, query, error);
    bool backwards = false;
    if (!found || !trained_check_direction(planning->trained, query, &backwards, error))
        return NULL;
    if (backwards)
        planning_warn(call, warnings,
                      "the goal usually comes before the start; if the two are the wrong way "
                      "round, swap them");
    const Plan *plans = (const Plan *)found->data;
    const Trained *trained = planning->trained;
    int first = plans->steps[0], last = plans->steps[plans->horizon - 1];
    if (!demonstrations_lead(&trained->corpus.shown, first, last))
        planning_warn(call, warnings, "no recording goes from '%s' to '%s', so the plan is a guess",
                      task_graph_step(trained->steps, first)->name,
                      task_graph_step(trained->steps, last)->name);
    warn_of_broken_rule(trained, call, plans, warnings);
    return json_pack("{so sO}", "plans", plans_to_json(trained, call, &query, found), "warnings",
                     warnings);
}

static json_t *left_to_json(const Trained *trained, const double *left) {
    json_t *list = json_array();
    for (int step = 0; step < task_graph_size(trained->steps); step++)
        if (left[step] >= LEAST_ALTERNATIVE)
            json_array_append_new(list, json_pack("{so so}", "step", step_name_new(trained, step),
                                                  "probability", json_rounded(left[step], 2)));
    return list;
}

static json_t *rest_new(Planning *planning, Call *call, Moment *now, GError **error) {
    const Trained *trained = planning->trained;
    const char *text = settings_text(call->settings, "so-far");
    g_autoptr(GArray) done = steps_so_far_new(planning, call, text, now, error);
    if (!done)
        return NULL;
    double left[LIMIT_STEPS];
    RestQuery query = {(const int *)done->data, (int)done->len, settings_int(call->settings, "top"),
                       left};
    g_autoptr(GArray) found = trained_plan_rest(trained, query, error);
    if (!found)
        return NULL;
    json_t *names = json_array(), *warnings = json_array();
    for (int t = 0; t < query.count; t++)
        json_array_append_new(names, step_name_new(trained, query.done[t]));
    if (query.count == 0)
        planning_warn(call, warnings, "%s shows no step, so the plan is the whole task", text);
    for (int step = 0; step < task_graph_size(trained->steps); step++)
        if (plan_rules_passed_over(&trained->rules, query.done, query.count, step) &&
            task_has_step(trained, g_array_index(found, Plan, 0).task, step))
            planning_warn(
                call, warnings,
                "'%s' was not seen, though later steps need it; the plan goes on without it",
                task_graph_step(trained->steps, step)->name);
    if (g_array_index(found, Plan, 0).horizon == LIMIT_HORIZON)
        planning_warn(call, warnings, "the plan stops at %d steps, and more may be left",
                      LIMIT_HORIZON);
    PlanQuery unseen = {.from_step = 0, .to_step = 0}; /* examples need match no observation */
    return json_pack("{so so so so}", "done", names, "left", left_to_json(trained, left), "plans",
                     plans_to_json(trained, call, &unseen, found), "warnings", warnings);
}

static bool names_file(const char *text) {
    const char *at = strrchr(text, '@');
    g_autofree char *stem = g_strndup(text, at ? (size_t)(at - text) : strlen(text));
    return g_file_test(text, G_FILE_TEST_EXISTS) || g_file_test(stem, G_FILE_TEST_EXISTS);
}

/* A cell is a file beside the queries, any other observation, or else a step's name. */
static End end_of_cell(const Planning *planning, const char *path, const char *cell,
                       char **beside) {
    g_autofree char *folder = g_path_get_dirname(path);
    *beside = g_build_filename(folder, cell, NULL);
    bool sees = planning->trained->corpus.shown.width > 0;
    if (sees && !g_path_is_absolute(cell) && names_file(*beside))
        return (End){.observation = *beside};
    bool step =
        !sees || (!names_file(cell) && task_graph_find(planning->trained->steps, cell) >= 0);
    return step ? (End){.step = cell} : (End){.observation = cell};
}

enum { START, GOAL, HORIZON };
static const CsvColumn QUERY_COLUMNS[] = {{"start"}, {"goal"}, {"horizon", .optional = true}, {0}};

static json_t *answer_row_new(Planning *planning, Call *call, const CsvFile *csv, int row,
                              GError **error) {
    const char *path = settings_text(call->settings, "queries");
    double horizon = NAN;
    if (!csv_number(csv, row, HORIZON, &horizon, error))
        return NULL;
    g_autofree char *start = NULL, *goal = NULL;
    json_t *answer = NULL;
    if (isnan(horizon) || (horizon >= 1 && horizon <= LIMIT_HORIZON && horizon == floor(horizon))) {
        Question question = {
            end_of_cell(planning, path, csv_text(csv, row, START), &start),
            end_of_cell(planning, path, csv_text(csv, row, GOAL), &goal),
            isnan(horizon) ? settings_int(call->settings, "horizon") : (int)horizon,
        };
        answer = answer_new(planning, call, &question, error);
    } else {
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "the horizon is %g; give a whole number from 1 to %d, or leave it empty",
                    horizon, LIMIT_HORIZON);
    }
    if (!answer)
        g_prefix_error(error, "%s:%d: ", path, csv_line(csv, row));
    return answer;
}

static bool answer_queries(Planning *planning, Call *call, GError **error) {
    g_autoptr(CsvFile) csv =
        csv_file_read(settings_text(call->settings, "queries"), QUERY_COLUMNS, error);
    if (!csv)
        return false;
    json_t *answers = json_array();
    call->json = json_pack("{so}", "queries", answers);
    for (int row = 0; row < csv_rows(csv); row++) {
        json_t *answer = answer_row_new(planning, call, csv, row, error);
        if (!answer || json_array_append_new(answers, answer) != 0 ||
            !job_progress(call->job, "Planning", row + 1, csv_rows(csv), error))
            return false;
    }
    return true;
}

static bool check_end(End end, const char *flags, GError **error) {
    return !end.observation != !end.step ||
           fail(error, ERROR_USAGE, "plan needs one of %s%s", flags,
                end.step ? ", and not both" : "; or give --so-far or --queries");
}

static bool check_flags(const Call *call, const Question *question, GError **error) {
    bool has_end = question->start.observation || question->start.step ||
                   question->goal.observation || question->goal.step;
    if (settings_given(call->settings, "so-far"))
        return !(has_end || question->horizon || settings_given(call->settings, "queries")) ||
               fail(error, ERROR_USAGE,
                    "--so-far plans from there to the end of the task; leave out the start, the "
                    "goal, --horizon and --queries");
    if (!settings_given(call->settings, "queries"))
        return check_end(question->start, "--start and --from-step", error) &&
               check_end(question->goal, "--goal and --to-step", error);
    return !has_end ||
           fail(error, ERROR_USAGE, "--queries has its own starts and goals; leave out the others");
}

static bool run(Call *call, GError **error) {
    const Settings *settings = call->settings;
    bool queries = settings_given(settings, "queries");
    Output output;
    Question question = {{settings_text(settings, "start"), settings_text(settings, "from-step")},
                         {settings_text(settings, "goal"), settings_text(settings, "to-step")},
                         settings_int(settings, "horizon")};
    g_auto(Planning) planning = {0};
    if (!output_choose(&output, call, queries ? "json" : "html|json", "html", error) ||
        !check_flags(call, &question, error) || !planning_open(&planning, call, error))
        return false;
    if (queries && !answer_queries(&planning, call, error))
        return false;
    if (!queries)
        call->json = settings_given(settings, "so-far")
                         ? rest_new(&planning, call, &question.from.moment, error)
                         : answer_new(&planning, call, &question, error);
    if (!call->json)
        return false;
    if (output_is(output, "html"))
        return plan_page_write(output.path, planning.reader.procedure, call->json,
                               question.from.moment, question.to.moment, error);
    return !output.format || output_json(output, call, call->json, error);
}

const Command plan_command = {"plan", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_plan(StwContext *context, const char *procedure, const StwOptions *options,
                   StwResult **result) {
    return command_run(&plan_command, (Call){.procedure = procedure}, context, options, result);
}
