#include "api/overwriting.h"

#include "base/files.h"
#include "formats/segment_files.h"
#include "procedure/procedure.h"

static bool refuse(const char *output, GError **error) {
    return fail(error, ERROR_USAGE, "%s is an input and would be replaced; name another output",
                output);
}

static bool check_input(const char *output, const char *input, GError **error) {
    return !input || !paths_same_file(output, input) ||
           !g_file_test(output, G_FILE_TEST_IS_REGULAR) || refuse(output, error);
}

static bool check_labels(const char *output, const char *labels, GError **error) {
    return !labels || procedure_exists(labels) || !segments_reads_file(labels, output) ||
           refuse(output, error);
}

static bool check_output(const Command *command, const Call *call, const char *output,
                         GError **error) {
    static const char *const read[] = {"outline", "queries", "start", "goal"};
    g_autofree char *owner = procedure_owning_new(output);
    if (owner)
        return fail(error, ERROR_USAGE,
                    "%s belongs to the procedure %s and would be replaced; name another output, "
                    "and give the procedure labels with `stepwise relearn --labels`",
                    output, owner);
    bool sound = check_labels(output, settings_text(call->settings, "labels"), error) &&
                 (command->needs & WRITES_FIRST || check_labels(output, call->first, error)) &&
                 (command->needs & WRITES_SECOND || check_labels(output, call->second, error));
    for (size_t i = 0; sound && i < G_N_ELEMENTS(read); i++)
        sound = check_input(output, settings_text(call->settings, read[i]), error);
    for (const char *const *input = call->inputs; sound && *input; input++)
        sound = check_input(output, *input, error);
    return sound;
}

bool overwriting_check(const Command *command, Call *call, GError **error) {
    call->outputs[0] = command->needs & WRITES_FIRST    ? call->first
                       : command->needs & WRITES_SECOND ? call->second
                                                        : settings_text(call->settings, "output");
    call->outputs[1] = settings_text(call->settings, "time-study");
    for (size_t i = 0; i < G_N_ELEMENTS(call->outputs); i++)
        if (call->outputs[i] && !check_output(command, call, call->outputs[i], error))
            return false;
    return true;
}

bool overwriting_check_recordings(const Call *call, const GPtrArray *recordings, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(call->outputs); i++)
        for (int j = 0; call->outputs[i] && j < (int)recordings->len; j++)
            if (!check_input(call->outputs[i], recordings_at(recordings, j)->path, error))
                return false;
    return true;
}
