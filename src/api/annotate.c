#include "api/loading.h"
#include "base/files.h"
#include "base/temporary.h"
#include "features/parquet.h"
#include "procedure/known.h"
#include "procedure/step_model.h"
#include "review/progress.h"

static const Setting annotate_settings[] = {
    {"repo-id", SETTING_TEXT, NULL, "USER/NAME",
     "What LeRobot will call the copy, which its progress must name; DIR's last two parts if not "
     "given"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, annotate_settings);
    add_settings(tables, input_settings);
}

static json_t *episode_new(const Pace *pace, const Recording *recording, SegmentRun run,
                           GError **error) {
    g_auto(Course) course = {0};
    g_autofree double *progress = course_follow(&course, pace, recording, run, error)
                                      ? progress_new(&course, pace, error)
                                      : NULL;
    if (!progress)
        return NULL;
    json_t *segments = json_array(), *values = json_array();
    for (int i = 0; i < run.count; i++)
        if (!segment_is_background(&run.rows[i]))
            json_array_append_new(
                segments, json_pack("[sff]", run.rows[i].step, run.rows[i].start, run.rows[i].end));
    for (int t = 0; t < course.steps.rows; t++)
        json_array_append_new(values, json_rounded(progress[t], 5));
    return json_pack("{so sf sf so}", "segments", segments, "start", recording->start, "rate",
                     recording->rate, "progress", values);
}

/* What stepwise.parquet.annotate reads. */
static bool write_annotations(Call *call, const Procedure *procedure, Reference reference,
                              const GPtrArray *recordings, const char *path, GError **error) {
    g_auto(StepModel) model = {0};
    g_auto(Pace) pace = {0};
    g_autoptr(Segments) segments = procedure_segment_known(procedure, recordings, call->job, error);
    if (!segments || !procedure_step_model(procedure, &model, call->job, error) ||
        !pace_measure(&pace, reference, &model, error))
        return false;
    g_autoptr(GHashTable) index = segments_index_new(segments);
    json_t *episodes = json_object();
    g_autoptr(json_t) all =
        json_pack("{so so so}", "graph", task_graph_to_json(procedure->graph), "repo_id",
                  json_text(settings_text(call->settings, "repo-id")), "episodes", episodes);
    for (int i = 0; i < (int)recordings->len; i++) {
        const Recording *recording = recordings_at(recordings, i);
        if (json_object_set_new(
                episodes, recording->name,
                episode_new(&pace, recording, segments_indexed(index, recording->name), error)) !=
                0 ||
            !job_progress(call->job, "Measuring progress", i + 1, recordings->len, error))
            return false;
    }
    return file_write_json(path, all, error);
}

static bool run(Call *call, GError **error) {
    g_autofree char *source = g_canonicalize_filename(call->first, NULL);
    g_autofree char *copy = g_canonicalize_filename(call->second, NULL);
    g_auto(Reader) reader = {0};
    g_auto(Temporary) annotations = {0};
    Reference reference;
    /* Without annotations it only checks, before any video is read. */
    g_autoptr(json_t) checked =
        parquet_run((const char *[]){"annotate", source, copy, NULL}, call->job, error);
    if (!checked || !reader_open(&reader, call, error) ||
        !reader_reference(&reader, &reference, error))
        return false;
    g_autoptr(GPtrArray) recordings =
        reader_recordings(&reader, call, (const char *[]){call->first, NULL}, false, error);
    if (!recordings || !temporary_make(&annotations, error) ||
        !write_annotations(call, reader.procedure, reference, recordings, annotations.path, error))
        return false;
    g_autofree char *path = g_canonicalize_filename(annotations.path, NULL);
    call->json =
        parquet_run((const char *[]){"annotate", source, copy, path, NULL}, call->job, error);
    size_t bare = json_array_size(json_object_get(call->json, "without_steps"));
    if (bare)
        job_warn(call->job,
                 "%zu of the episodes got no steps; `stepwise curate` says why, and lists those to "
                 "train on",
                 bare);
    return call->json != NULL;
}

const Command annotate_command = {
    "annotate", NEEDS_PROCEDURE | NEEDS_FIRST | NEEDS_SECOND | WRITES_SECOND, list_settings, run};

StwStatus stw_annotate(StwContext *context, const char *procedure, const char *data_set,
                       const char *folder, const StwOptions *options, StwResult **result) {
    return command_run(&annotate_command,
                       (Call){.procedure = procedure, .first = data_set, .second = folder}, context,
                       options, result);
}
