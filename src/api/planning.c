#include "api/planning.h"

#include "formats/segment_files.h"
#include "plan/familiar.h"
#include "procedure/user_labels.h"

/* A recording that is this many observations long has too much in it to be taken whole. */
enum { TOO_MANY_SPANS = 5 };
/* When all labels end within this share of their tables, the tables' rate must be too low. */
static const double SUSPECT_COVER = 0.55;

bool planning_open(Planning *planning, Call *call, GError **error) {
    if (!reader_open(&planning->reader, call, error))
        return false;
    const Procedure *procedure = planning->reader.procedure;
    if (!procedure->planner)
        return fail(error, ERROR_USAGE, "%s has no planner yet; run `stepwise train-planner %s`",
                    procedure->folder, procedure->folder);
    g_autoptr(GError) cause = NULL;
    planning->trained = trained_open(procedure->planner, procedure->planner_model, procedure->graph,
                                     procedure->graph_edited, &cause);
    return planning->trained ||
           fail(error, cause->code == ERROR_MEMORY ? ERROR_MEMORY : ERROR_INPUT,
                "the planner of %s cannot be used (%s); run `stepwise train-planner %s` again",
                procedure->folder, cause->message, procedure->folder);
}

void planning_clear(Planning *planning) {
    g_clear_pointer(&planning->trained, trained_free);
    reader_clear(&planning->reader);
}

void planning_warn(Call *call, json_t *warnings, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    job_warn(call->job, "%s", valid);
    json_array_append_new(warnings, json_string(valid));
}

bool planning_observe(Planning *planning, Call *call, const char *text, Sight *sight,
                      json_t *warnings, GError **error) {
    ObservedMoment seen;
    if (!reader_observe(&planning->reader, call, text, &seen, error))
        return false;
    const Recording *recording = seen.recording;
    double span = planning->trained->corpus.shown.span, seconds = recording->end - recording->start;
    *sight = (Sight){observation_around(recording, seen.time, span), {recording, seen.time}};
    bool strange = false;
    if (!trained_check_observation(planning->trained, sight->observation, error) ||
        !familiar_judge(planning->trained->tensors, sight->observation, &strange, error))
        return false;
    if (strange)
        planning_warn(call, warnings,
                      "%s looks like nothing that the planner has seen, so the answer is a guess",
                      text);
    if (isnan(seen.time) && recording->features.rows > TOO_MANY_SPANS &&
        seconds > TOO_MANY_SPANS * span)
        planning_warn(
            call, warnings,
            "%s lasts %.1f s and is taken whole, though an observation is about %.1f s; name a "
            "moment of it as RECORDING@SECONDS",
            text, seconds, span);
    return true;
}

Segments *planning_labels(const Call *call, const GPtrArray *recordings, GError **error) {
    const char *path = settings_text(call->settings, "labels");
    SegmentFileOptions options = {.rate = settings_real(call->settings, "rate"),
                                  .recordings = recordings->len ? recordings : NULL,
                                  .subset = true,
                                  .text = text_options_from(call->settings),
                                  .job = call->job};
    g_autoptr(Segments) labels = segments_read(path, options, error);
    if (!labels)
        return NULL;
    bool all_short = labels->count > 0 && recordings->len > 0;
    for (SegmentRun run = {0}; recordings->len && segments_next_run(labels, &run);) {
        const Recording *recording =
            recordings_at(recordings, recordings_index(recordings, run.rows->recording));
        if (!user_labels_check_times(run, recording, path, call->job, error))
            return NULL;
        all_short &= recording->kind == RECORDING_TABLE &&
                     run.rows[run.count - 1].end < SUSPECT_COVER * recording->end;
    }
    if (all_short)
        job_warn(call->job,
                 "%s: the labels of every table end before about its middle; if the tables have "
                 "more than %g rows a second, give --rate",
                 path, recordings_at(recordings, 0)->rate);
    return g_steal_pointer(&labels);
}
