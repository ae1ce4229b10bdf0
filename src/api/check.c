#include "api/loading.h"
#include "api/outputs.h"
#include "formats/csv.h"
#include "procedure/known.h"
#include "procedure/rules.h"
#include "report/pages.h"
#include "review/checker.h"

static const Setting check_settings[] = {
    {"strictness", SETTING_REAL, "0.5", "S",
     "False alarms in correct recordings: 3% at 0, 10% at 0.5, 30% at 1", 0, 1},
    {"output", SETTING_PATH, NULL, "FILE", "Also write the findings: .html, .csv or .json"},
    {"format", SETTING_TEXT, NULL, "html|csv|json", "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, check_settings);
    add_settings(tables, cycles_settings);
    add_settings(tables, input_settings);
}

typedef struct {
    Checker checker;
    GPtrArray *recordings;
    ConstraintList constraints;
    GHashTable *segmented; /* what `segment` gives each */
    json_t **verdicts;
    Segments **segments;
} Checking;

static void checking_clear(Checking *checking) {
    for (guint i = 0; checking->verdicts && i < checking->recordings->len; i++) {
        json_decref(checking->verdicts[i]);
        g_clear_pointer(&checking->segments[i], segments_free);
    }
    g_free(checking->verdicts);
    g_free(checking->segments);
    g_clear_pointer(&checking->recordings, g_ptr_array_unref);
    constraint_list_clear(&checking->constraints);
    g_clear_pointer(&checking->segmented, g_hash_table_unref);
    checker_clear(&checking->checker);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checking, checking_clear)

static bool check_one(int index, void *data, GError **error) {
    Checking *checking = data;
    const Recording *recording = recordings_at(checking->recordings, index);
    checking->segments[index] = segments_new();
    checking->verdicts[index] = checker_judge(
        &checking->checker, recording, constraints_at(checking->constraints.each, index),
        segments_indexed(checking->segmented, recording->name), checking->segments[index], error);
    return checking->verdicts[index] != NULL;
}

static void warn_of_weakness(const Call *call, const Procedure *procedure, const Checker *checker) {
    Thresholds tried = checker->thresholds;
    if (!procedure_reliable(procedure))
        job_warn(call->job, "the steps of %s are no better than chance, so findings mean little",
                 procedure->folder);
    else if (tried.found < 0.6)
        job_warn(
            call->job,
            "on the demonstrations themselves, check is sure of only %.0f%% of made-up faults, so "
            "look at what it is unsure of; more recordings or a few labels would help",
            100 * tried.found);
    if (tried.held_out < thresholds_need(&tried))
        job_note(
            call->job,
            "This strictness aims at false alarms in %.0f%% of correct recordings. It takes %d "
            "demonstrations to know that, and there are %d.",
            100 * tried.false_alarms, thresholds_need(&tried), tried.held_out);
}

static bool gather(Call *call, const Checking *checking, Segments *segments, GError **error) {
    Thresholds tried = checking->checker.thresholds;
    json_t *verdicts = json_array();
    call->json =
        json_pack("{so s{si so so so sb}}", "recordings", verdicts, "calibration", "held_out",
                  tried.held_out, "flagged", json_rounded(tried.flagged, 3), "found",
                  json_rounded(tried.found, 3), "false_alarms", json_rounded(tried.false_alarms, 3),
                  "enough", tried.held_out >= thresholds_need(&tried));
    for (guint i = 0; i < checking->recordings->len; i++) {
        json_array_append(verdicts, checking->verdicts[i]);
        for (int row = 0; row < checking->segments[i]->count; row++)
            if (!segments_add(segments, checking->segments[i]->rows[row], error))
                return false;
    }
    json_object_set_new(call->json, "segments", segments_to_json(segments));
    return true;
}

static char *findings_to_csv(const json_t *result) {
    GString *out = g_string_new("recording,kind,step,start,end,confidence,message\n");
    size_t i = 0, j = 0;
    json_t *verdict = NULL, *deviation = NULL;
    json_array_foreach(json_object_get(result, "recordings"), i, verdict)
        json_array_foreach(json_object_get(verdict, "deviations"), j, deviation) {
            const char *step = json_get_text(deviation, "step");
            csv_append_text(out, json_get_text(verdict, "recording"));
            g_string_append_printf(out, ",%s,", json_get_text(deviation, "kind"));
            csv_append_text(out, step ? step : "");
            g_string_append_printf(out, ",%.3f,%.3f,%.2f,", json_get_number(deviation, "start"),
                                   json_get_number(deviation, "end"),
                                   json_get_number(deviation, "confidence"));
            csv_append_text(out, json_get_text(deviation, "message"));
            g_string_append_c(out, '\n');
        }
    return g_string_free(out, false);
}

static bool run(Call *call, GError **error) {
    Output output;
    g_auto(Reader) reader = {0};
    g_auto(Checking) checking = {0};
    Reference reference;
    if (!output_choose(&output, call, "html|csv|json", "html", error) ||
        !reader_open(&reader, call, error) || !reader_reference(&reader, &reference, error))
        return false;
    checking.recordings = reader_performances(&reader, call, output_is(output, "html"), error);
    if (!checking.recordings)
        return false;
    int count = (int)checking.recordings->len;
    checking.verdicts = g_new0(json_t *, count);
    checking.segments = g_new0(Segments *, count);
    g_autoptr(Segments) segments = segments_new();
    const StepModel *model = reader_step_model(&reader, call, error);
    g_auto(Matrix) trials = {0};
    if (!model || !procedure_trials(reader.procedure, model, &trials, call->job, error) ||
        !checker_make(&checking.checker, reference, model, trials,
                      settings_real(call->settings, "strictness"), error))
        return false;
    g_autoptr(Segments) segmented = procedure_segment_known_with(
        reader.procedure, model, checking.recordings, &checking.constraints, call->job, error);
    if (!segmented)
        return false;
    checking.segmented = segments_index_new(segmented);
    if (!job_parallel(call->job, "Checking", count, check_one, &checking, error) ||
        !gather(call, &checking, segments, error))
        return false;
    warn_of_weakness(call, reader.procedure, &checking.checker);
    if (output_is(output, "html"))
        return check_page_write(output.path, reader.procedure, checking.recordings, segments,
                                call->json, error);
    if (output_is(output, "csv"))
        return output_text(output, call, findings_to_csv(call->json), error);
    return !output.format || output_json(output, call, call->json, error);
}

const Command check_command = {"check", NEEDS_PROCEDURE | NEEDS_INPUTS, list_settings, run};

StwStatus stw_check(StwContext *context, const char *procedure, const char *const *inputs,
                    const StwOptions *options, StwResult **result) {
    return command_run(&check_command, (Call){.procedure = procedure, .inputs = inputs}, context,
                       options, result);
}
