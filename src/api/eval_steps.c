#include "api/outputs.h"
#include "api/segment_source.h"
#include "eval/steps.h"
#include "formats/recording_names.h"
#include "report/pages.h"

static const Setting eval_settings[] = {
    {"protocol", SETTING_TEXT, "task", "task|egoprocel|egoprocel-pooled",
     "One matching of steps for the whole task, or EgoProceL's for each video"},
    {"by-name", SETTING_FLAG, NULL, NULL, "Compare step names as they stand, without matching"},
    {"output", SETTING_PATH, NULL, "FILE",
     "A .html page of both timelines, or the scores as .json"},
    {"format", SETTING_TEXT, NULL, "html|json", "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, eval_settings);
    add_settings(tables, segment_source_settings);
}

static int count_recordings(const Segments *segments) {
    int count = 0;
    for (SegmentRun run = {0}; segments_next_run(segments, &run);)
        count++;
    return count;
}

/* Leaves the predictions for the true recordings, under the true names. */
static bool adopt_true_names(const Call *call, Segments *predicted, const Segments *truth,
                             GError **error) {
    g_autoptr(NameIndex) names = name_index_new();
    for (SegmentRun run = {0}; segments_next_run(truth, &run);)
        name_index_add(names, run.rows->recording);
    if (count_recordings(predicted) == 1 && count_recordings(truth) == 1 &&
        name_index_find(names, predicted->rows->recording) < 0) {
        job_warn(call->job, "each side has one recording, so '%s' is scored as '%s'",
                 predicted->rows->recording, truth->rows->recording);
        for (int i = 0; i < predicted->count; i++)
            predicted->rows[i].recording = segments_name(predicted, truth->rows->recording);
    }
    g_autoptr(Segments) unknown = segments_new();
    if (!segments_adopt_names(predicted, names, unknown, error))
        return false;
    if (unknown->count > 0 && predicted->count == 0)
        return fail(
            error, ERROR_INPUT,
            "%s and %s share no recording: one has '%s', and the other '%s'; name them alike",
            call->first, call->second, unknown->rows->recording, truth->rows->recording);
    return true;
}

static GArray *pairs_new(const Call *call, const Segments *predicted, const Segments *truth) {
    g_autoptr(GHashTable) runs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (SegmentRun run = {0}; segments_next_run(predicted, &run);)
        g_hash_table_insert(runs, (char *)run.rows->recording, g_memdup2(&run, sizeof run));
    GArray *pairs = g_array_new(false, false, sizeof(RunPair));
    const char *missing = NULL;
    for (SegmentRun run = {0}; segments_next_run(truth, &run);) {
        const SegmentRun *ours = g_hash_table_lookup(runs, run.rows->recording);
        RunPair pair = {ours ? *ours : (SegmentRun){0}, run};
        g_array_append_val(pairs, pair);
        missing = missing || ours ? missing : run.rows->recording;
    }
    if (missing)
        job_warn(call->job,
                 "%s has nothing for %u of the %u true recordings, such as '%s'; they are scored "
                 "as all background",
                 call->first, pairs->len - g_hash_table_size(runs), pairs->len, missing);
    return pairs;
}

static bool check_settings(const Settings *settings, GError **error) {
    return !settings_flag(settings, "by-name") ||
           g_str_equal(settings_text(settings, "protocol"), "task") ||
           fail(error, ERROR_USAGE,
                "EgoProceL's protocol always matches steps; leave out --by-name or --protocol");
}

/* The page colours steps by one matching for the task, whichever protocol gave the scores. */
static bool write_page(const char *path, const Segments *predicted, const Segments *truth,
                       const GArray *pairs, const json_t *result, GError **error) {
    g_autoptr(json_t) scores = json_copy((json_t *)result);
    if (!json_object_get(scores, "matching")) {
        g_autoptr(json_t) task =
            steps_score_task((const RunPair *)pairs->data, (int)pairs->len, false, error);
        if (!task)
            return false;
        json_object_set(scores, "matching", json_object_get(task, "matching"));
    }
    return compare_page_write(path, predicted, truth, scores, error);
}

static bool run(Call *call, GError **error) {
    g_auto(SegmentSource) predicted = {.may_be_empty = true}, truth = {.may_be_empty = true};
    Output output;
    if (!output_choose(&output, call, "html|json", "html", error) ||
        !check_settings(call->settings, error) ||
        !segment_source_open(&predicted, call, call->first, NULL, error) ||
        !segment_source_open(&truth, call, call->second, NULL, error))
        return false;
    if (truth.segments->count == 0)
        return fail(error, ERROR_INPUT,
                    "%s holds no segment to score against; name the true labels second",
                    call->second);
    if (!adopt_true_names(call, predicted.segments, truth.segments, error))
        return false;
    g_autoptr(GArray) pairs = pairs_new(call, predicted.segments, truth.segments);
    const RunPair *rows = (const RunPair *)pairs->data;
    const char *protocol = settings_text(call->settings, "protocol");
    bool by_name = settings_flag(call->settings, "by-name");
    g_autoptr(json_t) scores =
        g_str_equal(protocol, "task")
            ? steps_score_task(rows, (int)pairs->len, by_name, error)
            : steps_score_each(rows, (int)pairs->len, g_str_equal(protocol, "egoprocel-pooled"),
                               error);
    if (!scores) {
        g_prefix_error(error, "%s against %s: ", call->first, call->second);
        return false;
    }
    call->json = json_pack("{ss sb si}", "protocol", protocol, "by_name", by_name, "recordings",
                           (int)pairs->len);
    json_object_update(call->json, scores);
    if (output_is(output, "json"))
        return output_json(output, call, call->json, error);
    return !output.path ||
           write_page(output.path, predicted.segments, truth.segments, pairs, call->json, error);
}

const Command eval_steps_command = {"eval steps", NEEDS_FIRST | NEEDS_SECOND, list_settings, run};

StwStatus stw_eval_steps(StwContext *context, const char *predicted, const char *truth,
                         const StwOptions *options, StwResult **result) {
    return command_run(&eval_steps_command, (Call){.first = predicted, .second = truth}, context,
                       options, result);
}
