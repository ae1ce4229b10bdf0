#include "api/segment_source.h"

#include "api/overwriting.h"

const Setting segment_source_settings[] = {
    {"rate", SETTING_REAL, NULL, "HZ", "Frames a second, for formats that count frames", 1e-6, 1e6},
    {"tier", SETTING_TEXT, NULL, "NAME",
     "Which of several ELAN tiers, or lists in JSON, holds the steps"},
    TEXT_SETTINGS,
    {0},
};

bool segment_source_open(SegmentSource *source, const Call *call, const char *path,
                         const char *format, GError **error) {
    if (procedure_exists(path)) {
        source->procedure = procedure_open(path, PROCEDURE_READ, error);
        if (source->procedure)
            procedure_tell(source->procedure, call->job);
        source->segments = source->procedure ? source->procedure->segments : NULL;
    } else {
        SegmentFileOptions options = {.format = format,
                                      .rate = settings_real(call->settings, "rate"),
                                      .job = call->job,
                                      .may_be_empty = source->may_be_empty,
                                      .tier = settings_text(call->settings, "tier"),
                                      .text = text_options_from(call->settings)};
        source->segments = segments_read(path, options, error);
    }
    return source->segments &&
           (!source->procedure ||
            overwriting_check_recordings(call, source->procedure->recordings, error));
}

void segment_source_clear(SegmentSource *source) {
    if (source->procedure)
        procedure_free(source->procedure);
    else
        segments_free(source->segments);
}
