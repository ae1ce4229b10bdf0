#include "api/segment_source.h"
#include "formats/recording_names.h"

static const Setting convert_settings[] = {
    {"format", SETTING_TEXT, NULL, SEGMENT_FORMATS, "In place of the output's extension"},
    {"from", SETTING_TEXT, NULL, SEGMENT_FORMATS,
     "The input's format, where its name and content do not tell"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, convert_settings);
    add_settings(tables, segment_source_settings);
}

static bool run(Call *call, GError **error) {
    SegmentFileOptions options = {.format = settings_text(call->settings, "format"),
                                  .rate = settings_real(call->settings, "rate"),
                                  .job = call->job,
                                  .source = procedure_exists(call->first) ? NULL : call->first};
    g_auto(SegmentSource) source = {0};
    if (!segments_check_output(call->second, options.format, error) ||
        !segment_source_open(&source, call, call->first, settings_text(call->settings, "from"),
                             error))
        return false;
    if (!source.procedure)
        segments_drop_extensions(source.segments, WHEREVER_UNIQUE);
    else if (source.procedure->recordings->len > 0)
        options.recordings = source.procedure->recordings;
    if (!segments_write(source.segments, call->second, options, error))
        return false;
    call->json = json_pack("{so}", "segments", segments_to_json(source.segments));
    return true;
}

const Command convert_command = {"convert", NEEDS_FIRST | NEEDS_SECOND | WRITES_SECOND,
                                 list_settings, run};

StwStatus stw_convert(StwContext *context, const char *input, const char *output,
                      const StwOptions *options, StwResult **result) {
    return command_run(&convert_command, (Call){.first = input, .second = output}, context, options,
                       result);
}
