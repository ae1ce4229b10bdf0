#include "api/loading.h"
#include "formats/segment_files.h"
#include "procedure/steps.h"

static const Setting segment_settings[] = {
    {"output", SETTING_PATH, NULL, "FILE",
     "Where to write the segments; standard output if not given"},
    {"format", SETTING_TEXT, NULL, "NAME", "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, segment_settings);
    add_settings(tables, input_settings);
}

static bool run(Call *call, GError **error) {
    const char *output = settings_text(call->settings, "output");
    SegmentFileOptions options = {.format = settings_text(call->settings, "format"),
                                  .job = call->job};
    g_auto(Reader) reader = {0};
    if ((output && !segments_check_output(output, options.format, error)) ||
        !reader_open(&reader, call, error) || !procedure_need_model(reader.procedure, error))
        return false;
    g_autoptr(GPtrArray) recordings = reader_recordings(&reader, call, call->inputs, false, error);
    g_autoptr(Segments) segments =
        recordings ? procedure_segment(reader.procedure, recordings, call->job, error) : NULL;
    if (!segments)
        return false;
    call->json = json_pack("{so}", "segments", segments_to_json(segments));
    options.recordings = recordings;
    if (output)
        return segments_write(segments, output, options, error);
    call->document = segments_to_text(segments, options, error);
    return call->document != NULL;
}

const Command segment_command = {"segment", NEEDS_PROCEDURE | NEEDS_INPUTS, list_settings, run};

StwStatus stw_segment(StwContext *context, const char *procedure, const char *const *inputs,
                      const StwOptions *options, StwResult **result) {
    return command_run(&segment_command, (Call){.procedure = procedure, .inputs = inputs}, context,
                       options, result);
}
