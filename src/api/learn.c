#include "learn/learn.h"
#include "api/loading.h"
#include "api/saving.h"
#include "procedure/steps.h"
#include "review/cycles.h"
#include "review/time_study.h"

static const Setting learn_settings[] = {
    {"labels", SETTING_PATH, NULL, "FILE",
     "Your labels or corrections, for some recordings or all"},
    {"force", SETTING_FLAG, NULL, NULL,
     "Drop the names, segments and graph that you edited in the folder"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    learn_list_settings(tables);
    add_settings(tables, learn_settings);
    add_settings(tables, cycles_settings);
    add_settings(tables, input_settings);
    add_settings(tables, recipe_settings);
}

static bool check_several(const GPtrArray *recordings, GError **error) {
    return recordings->len > 1 ||
           fail(error, ERROR_INPUT,
                "%s is the only recording, and steps are what recordings share; give at least two, "
                "or add --cycles if it repeats the task",
                recordings_at(recordings, 0)->path);
}

/* Each recording needs a sample for every step, and at least two. */
static bool check_lengths(const Call *call, GPtrArray *recordings, GError **error) {
    int steps = settings_int(call->settings, "steps");
    bool skipping = settings_flag(call->settings, "skip-bad");
    g_autoptr(GString) faults = g_string_new("");
    for (int i = 0; i < (int)recordings->len; i++) {
        const Recording *recording = recordings_at(recordings, i);
        int rows = recording->features.rows;
        if (rows >= MAX(steps, 2))
            continue;
        g_string_append_printf(faults, "%s has %d sample%s, too few for %d steps; ",
                               recording->path, rows, rows == 1 ? "" : "s", MAX(steps, 2));
        if (skipping && recordings->len > 2)
            g_ptr_array_remove_index(recordings, i--);
        else
            skipping = false;
    }
    if (faults->len && skipping)
        job_warn(call->job, "%sleft out", faults->str);
    return !faults->len || skipping ||
           fail(error, ERROR_INPUT,
                "%sask for fewer --steps, raise --fps, or go on without it with --skip-bad",
                faults->str);
}

static bool cut_into_cycles(Call *call, Procedure *procedure, GPtrArray *found, GError **error) {
    GPtrArray *cycles = cycles_discover(found, call->job, error);
    if (!cycles)
        return false;
    g_ptr_array_unref(procedure->recordings);
    procedure->recordings = cycles;
    json_object_set_new(procedure->settings, "cycles", json_true());
    return cycles->len > 1 ||
           fail(error, ERROR_INPUT,
                "%s holds only one cycle, and steps are what cycles share; give a longer recording",
                recordings_at(cycles, 0)->path);
}

static bool load(Call *call, Procedure *procedure, GPtrArray *found, GError **error) {
    bool cycles = settings_flag(call->settings, "cycles");
    return (cycles || check_several(found, error)) && load_found(call, found, procedure, error) &&
           (cycles ? cut_into_cycles(call, procedure, found, error)
                   : check_several(found, error)) &&
           check_lengths(call, procedure->recordings, error);
}

static bool settle_step_count(const Call *call, const UserLabels *labels, GError **error) {
    int named = task_graph_size(labels->steps), steps = settings_int(call->settings, "steps");
    if (labels->constraints && !learn_takes_labels(call->settings))
        return fail(error, ERROR_USAGE,
                    "the segmenter '%s' cannot use your labels; use the default method, or leave "
                    "the labels out (--force drops those that the folder holds)",
                    settings_text(call->settings, "segmenter"));
    if (steps && steps < named)
        return fail(error, ERROR_USAGE,
                    "--steps is %d, but your labels name %d steps; raise it, or leave it out",
                    steps, named);
    if (!steps && labels->expected) {
        g_autofree char *text = g_strdup_printf("%d", labels->expected);
        settings_put(call->settings, "steps", text);
    }
    return true;
}

static void pass_on_warnings(const Call *call, const Procedure *procedure, const Learned *learned,
                             const Procedure *previous) {
    const json_t *warnings = json_object_get(procedure->quality, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        job_warn(call->job, "%s", json_string_value(json_array_get(warnings, i)));
    int unused = 0;
    for (int state = 0; state < learned->states; state++)
        unused += g_array_index(procedure->step_of_state, int, state) < 0;
    if (unused)
        job_warn(call->job, "only %d of the %d steps were found in the recordings",
                 learned->states - unused, learned->states);
    if (previous && previous->planner)
        warn_of_retired_planner(procedure, call->job);
}

static json_t *result_new(const Procedure *procedure, GError **error) {
    g_autoptr(json_t) study =
        time_study_new(procedure->graph, procedure->recordings, procedure->segments, error);
    if (!study)
        return NULL;
    json_t *result = task_graph_to_json(procedure->graph);
    for (int i = 0; i < task_graph_size(procedure->graph); i++)
        json_object_set(
            json_array_get(json_object_get(result, "steps"), i), "time",
            json_object_get(json_array_get(json_object_get(study, "steps"), i), "time"));
    json_object_update_new(
        result, json_pack("{si sb sO}", "recordings", (int)procedure->recordings->len, "reliable",
                          procedure_reliable(procedure), "quality", procedure->quality));
    if (procedure_has_cycles(procedure))
        json_object_set(result, "time_study", study);
    return result;
}

static bool run(Call *call, GError **error) {
    if (!learn_resolve_method(call->settings, error) || !check_labels_file(call, error))
        return false;
    bool force = settings_flag(call->settings, "force"), again = procedure_exists(call->procedure);
    g_autoptr(Procedure) procedure = force || again ? procedure_replace(call->procedure, error)
                                                    : procedure_create(call->procedure, error);
    g_autoptr(Procedure) previous = NULL;
    if (procedure && again && !force)
        previous = procedure_open(call->procedure, PROCEDURE_READ, error);
    if (!procedure || (again && !force && !previous))
        return false;
    g_autoptr(GPtrArray) found = recordings_find(call->inputs, call->settings, call->job, error);
    if (!found || !load(call, procedure, found, error))
        return false;

    g_auto(UserLabels) labels = {0};
    g_auto(Learned) learned = {0};
    if (!user_labels_gather(&labels, settings_text(call->settings, "labels"), previous,
                            procedure->recordings, found, call->job, error) ||
        !settle_step_count(call, &labels, error) ||
        !learn_steps(procedure->recordings,
                     (Knowledge){task_graph_size(labels.steps), labels.constraints}, call->settings,
                     call->job, procedure->model, &learned, error) ||
        !procedure_adopt(procedure, &learned, &labels, previous, call->job, error))
        return false;
    json_object_update_new(procedure->settings, learn_settings_to_json(call->settings));
    if (!save_with_report(procedure, call->job, error))
        return false;
    pass_on_warnings(call, procedure, &learned, previous);
    call->json = result_new(procedure, error);
    return call->json != NULL;
}

const Command learn_command = {"learn", NEEDS_PROCEDURE | NEEDS_INPUTS, list_settings, run};

StwStatus stw_learn(StwContext *context, const char *const *inputs, const char *procedure,
                    const StwOptions *options, StwResult **result) {
    return command_run(&learn_command, (Call){.procedure = procedure, .inputs = inputs}, context,
                       options, result);
}
