#include "api/clips.h"
#include "api/loading.h"
#include "api/per_frame.h"
#include "api/time_study.h"
#include "formats/segment_files.h"
#include "procedure/known.h"

static const Setting segment_settings[] = {
    {"output", SETTING_PATH, NULL, "FILE",
     "Where to write the segments; standard output if not given"},
    {"format", SETTING_TEXT, NULL, SEGMENT_FORMATS, "In place of the output's extension"},
    {"per-frame", SETTING_FLAG, NULL, NULL, "Write the step and the progress of every frame"},
    {"clips", SETTING_PATH, NULL, "DIR", "Also cut one clip for each segment"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, segment_settings);
    add_settings(tables, time_study_settings);
    add_settings(tables, cycles_settings);
    add_settings(tables, input_settings);
}

static bool check_output(Output *output, const Call *call, GError **error) {
    if (settings_flag(call->settings, "per-frame"))
        return output_choose(output, call, "csv|json", "", error);
    *output =
        (Output){settings_text(call->settings, "output"), settings_text(call->settings, "format")};
    return !output->path || segments_check_output(output->path, output->format, error);
}

static bool write_segments(Output output, Call *call, const GPtrArray *recordings,
                           const Segments *segments, GError **error) {
    SegmentFileOptions options = {
        .format = output.format, .recordings = recordings, .job = call->job};
    if (output.path)
        return segments_write(segments, output.path, options, error);
    call->document = segments_to_text(segments, options, error);
    return call->document != NULL;
}

static bool run(Call *call, GError **error) {
    Output output;
    g_auto(Reader) reader = {0};
    Reference reference;
    if (!check_output(&output, call, error) || !time_study_check(call, error) ||
        !reader_open(&reader, call, error) || !reader_reference(&reader, &reference, error))
        return false;
    g_autoptr(GPtrArray) recordings = reader_performances(&reader, call, false, error);
    g_autoptr(Segments) segments =
        recordings ? procedure_segment_known(reader.procedure, recordings, call->job, error) : NULL;
    if (!segments)
        return false;
    json_t *described = segments_to_json(segments);
    call->json = json_pack("{so}", "segments", described);
    const char *clips = settings_text(call->settings, "clips");
    if (!time_study_give(call, reader.procedure->graph, recordings, segments, error) ||
        (clips && !clips_write(clips, recordings, segments, described, call->job, error)))
        return false;
    return settings_flag(call->settings, "per-frame")
               ? per_frame_write(output, call, reader.procedure, recordings, segments, error)
               : write_segments(output, call, recordings, segments, error);
}

const Command segment_command = {"segment", NEEDS_PROCEDURE | NEEDS_INPUTS, list_settings, run};

StwStatus stw_segment(StwContext *context, const char *procedure, const char *const *inputs,
                      const StwOptions *options, StwResult **result) {
    return command_run(&segment_command, (Call){.procedure = procedure, .inputs = inputs}, context,
                       options, result);
}
