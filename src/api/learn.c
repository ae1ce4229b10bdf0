#include "learn/learn.h"
#include "api/loading.h"
#include "api/teaching.h"
#include "procedure/learning.h"
#include "procedure/user_labels.h"
#include "review/cycles.h"

static const Setting learn_settings[] = {
    {"force", SETTING_FLAG, NULL, NULL,
     "Drop the names, labels and graph that you gave the procedure in the folder"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    learn_list_settings(tables);
    add_settings(tables, teaching_settings);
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

/* Members of "settings" that are none are the user's own, and stay. */
static void forget_learned(Procedure *procedure) {
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    list_settings(tables);
    for (guint i = 0; i < tables->len; i++)
        for (const Setting *setting = tables->pdata[i]; setting && setting->name; setting++)
            json_object_del(procedure->settings, setting->name);
    tensors_free(procedure->model);
    procedure->model = tensors_new();
    g_clear_pointer(&procedure->planner, json_decref);
}

static bool run(Call *call, GError **error) {
    if (!learn_resolve_method(call->settings, error) || !check_labels_file(call, error))
        return false;
    bool force = settings_flag(call->settings, "force"), again = procedure_exists(call->procedure);
    g_autoptr(Procedure) procedure = force ? procedure_replace(call->procedure, error)
                                     : again
                                         ? procedure_open(call->procedure, PROCEDURE_UPDATE, error)
                                         : procedure_create(call->procedure, error);
    if (!procedure)
        return false;
    procedure_tell(procedure, call->job);
    bool had_planner = procedure->planner != NULL;
    forget_learned(procedure);
    g_autoptr(GPtrArray) found = recordings_find(call->inputs, call->settings, call->job, error);
    if (!found || !load(call, procedure, found, error))
        return false;
    json_object_update_new(procedure->settings, learn_settings_to_json(call->settings));
    Labels labels = teaching_labels(call);
    labels.from_start = true;
    int least = 0;
    return (again || force || procedure_read_sheets(procedure, call->job, error)) &&
           procedure_keep_word(procedure, &least, call->job, error) &&
           procedure_take_word(procedure, labels, &least, call->job, error) &&
           procedure_learn(procedure, least, call->job, error) &&
           teaching_finish(call, procedure, had_planner, error);
}

const Command learn_command = {"learn", NEEDS_PROCEDURE | NEEDS_INPUTS, list_settings, run};

StwStatus stw_learn(StwContext *context, const char *const *inputs, const char *procedure,
                    const StwOptions *options, StwResult **result) {
    return command_run(&learn_command, (Call){.procedure = procedure, .inputs = inputs}, context,
                       options, result);
}
