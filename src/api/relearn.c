#include "api/loading.h"
#include "api/teaching.h"
#include "base/files.h"
#include "base/limits.h"
#include "procedure/known.h"
#include "procedure/learning.h"
#include "review/cycles.h"

static const Setting relearn_settings[] = {
    {"steps", SETTING_INT, NULL, "K", "Another number of steps, which are then searched for anew",
     1, LIMIT_STEPS},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, teaching_settings);
    add_settings(tables, relearn_settings);
    add_settings(tables, input_settings);
}

/* By its file, so that it need not be read; a recording that was cut into cycles has theirs. */
static bool is_known(const Procedure *procedure, const Recording *found) {
    for (int i = 0; i < (int)procedure->recordings->len; i++) {
        const Recording *own = recordings_at(procedure->recordings, i);
        g_autofree char *whole = procedure_whole_name_new(procedure, own);
        if (g_str_equal(whole, found->name) && paths_same_file(own->path, found->path))
            return true;
    }
    return false;
}

static bool add_recording(Procedure *procedure, Recording *added, GError **error) {
    g_autoptr(Recording) recording = added;
    int index = recordings_index(procedure->recordings, recording->name);
    if (index >= 0) {
        const Recording *own = recordings_at(procedure->recordings, index);
        return (own->features.rows == recording->features.rows &&
                recordings_agree(own, recording)) ||
               fail(error, ERROR_USAGE,
                    "%s would be '%s', and %s has another recording of that name; rename the file, "
                    "or name it in a list",
                    recording->path, recording->name, procedure->folder);
    }
    if (recording->features.rows < 2)
        return fail(error, ERROR_INPUT, "%s has one sample, too few to learn from; leave it out",
                    recording->path);
    if (procedure->recordings->len == LIMIT_RECORDINGS)
        return fail(error, ERROR_LIMIT, "%s would have more than the limit of %d recordings",
                    procedure->folder, LIMIT_RECORDINGS);
    g_ptr_array_add(procedure->recordings, g_steal_pointer(&recording));
    return true;
}

static bool add_recordings(Call *call, Reader *reader, GError **error) {
    Procedure *procedure = reader->procedure;
    g_autoptr(GPtrArray) found = reader_find(reader, call, call->inputs, error);
    if (!found)
        return false;
    guint named = found->len;
    for (guint i = found->len; i-- > 0;)
        if (is_known(procedure, recordings_at(found, (int)i)))
            g_ptr_array_remove_index(found, i);
    if (found->len < named)
        job_note(call->job, "%s has %u of these recordings already, and keeps them as they were.",
                 procedure->folder, named - found->len);
    if (found->len == 0)
        return true;
    if (!reader_load(reader, call, found, true, error))
        return false;
    Reference reference;
    g_autoptr(GPtrArray) added =
        !procedure_has_cycles(procedure) ? g_ptr_array_ref(found)
        : reader_reference(reader, &reference, error) && reader_step_model(reader, call, error)
            ? cycles_recognise(found, reference, &reader->model, call->job, error)
            : NULL;
    bool done = added != NULL;
    while (done && added->len > 0)
        done = add_recording(procedure, g_ptr_array_steal_index(added, 0), error);
    return done;
}

static bool run(Call *call, GError **error) {
    g_auto(Reader) reader = {0};
    if (!check_labels_file(call, error))
        return false;
    Procedure *procedure = reader.procedure =
        procedure_open(call->procedure, PROCEDURE_UPDATE, error);
    if (!procedure || !procedure_need_model(procedure, error))
        return false;
    procedure_tell(procedure, call->job);
    bool had_planner = procedure->planner != NULL;
    if ((call->inputs[0] && !add_recordings(call, &reader, error)) ||
        !procedure_take_word(procedure, teaching_labels(call), &(int){0}, call->job, error))
        return false;
    int steps = settings_int(call->settings, "steps");
    if (steps)
        json_object_set_new(procedure->settings, "steps", json_integer(steps));
    return (steps && steps != task_graph_size(procedure->graph)
                ? procedure_learn(procedure, 0, call->job, error)
                : procedure_relearn(procedure, call->job, error)) &&
           teaching_finish(call, procedure, had_planner, error);
}

const Command relearn_command = {"relearn", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_relearn(StwContext *context, const char *procedure, const char *const *inputs,
                      const StwOptions *options, StwResult **result) {
    return command_run(&relearn_command, (Call){.procedure = procedure, .inputs = inputs}, context,
                       options, result);
}
