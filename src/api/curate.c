#include "api/loading.h"
#include "api/outputs.h"
#include "formats/csv.h"
#include "procedure/known.h"
#include "procedure/step_model.h"
#include "review/curator.h"

#include "base/system.h"

static const Setting curate_settings[] = {
    {"output", SETTING_PATH, NULL, "FILE",
     "The ranking as .csv, or the numbers of the episodes to keep as .json"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, curate_settings);
    add_settings(tables, input_settings);
}

typedef struct {
    const Curator *curator;
    const GPtrArray *recordings;
    GHashTable *segments;
    json_t **verdicts;
} Judging;

static bool judge(int index, void *data, GError **error) {
    const Judging *judging = data;
    const Recording *recording = recordings_at(judging->recordings, index);
    judging->verdicts[index] = curator_judge(
        judging->curator, recording, segments_indexed(judging->segments, recording->name), error);
    return judging->verdicts[index] != NULL;
}

static int compare_verdicts(const void *left, const void *right) {
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    int by_keeping =
        json_is_true(json_object_get(a, "keep")) - json_is_true(json_object_get(b, "keep"));
    double by_score = json_get_number(a, "score") - json_get_number(b, "score");
    return by_score != 0 ? (by_score > 0) - (by_score < 0)
           : by_keeping  ? by_keeping
                         : system_compare_numbered(json_get_text(a, "recording"),
                                                   json_get_text(b, "recording"));
}

static json_t *ranking_new(const Procedure *procedure, Reference reference,
                           const GPtrArray *recordings, const Segments *segments, Job *job,
                           GError **error) {
    g_auto(StepModel) model = {0};
    g_auto(Pace) pace = {0};
    g_auto(Curator) curator = {0};
    g_autoptr(GHashTable) index = segments_index_new(segments);
    g_autofree json_t **verdicts = g_new0(json_t *, recordings->len);
    bool done = procedure_step_model(procedure, &model, job, error) &&
                pace_measure(&pace, reference, &model, error) &&
                curator_prepare(&curator, &pace, procedure->model,
                                json_object_get(procedure->recipe, "streams"), recordings, error) &&
                job_parallel(job, "Judging recordings", (int)recordings->len, judge,
                             &(Judging){&curator, recordings, index, verdicts}, error);
    if (done)
        qsort(verdicts, recordings->len, sizeof(json_t *), compare_verdicts);
    g_autoptr(json_t) ranking = json_array();
    for (guint i = 0; i < recordings->len; i++)
        json_array_append_new(ranking, verdicts[i]);
    return done ? g_steal_pointer(&ranking) : NULL;
}

static char *csv_new(const json_t *ranking) {
    GString *csv = g_string_new("recording,score,keep,reasons\n");
    for (size_t i = 0; i < json_array_size(ranking); i++) {
        const json_t *verdict = json_array_get(ranking, i),
                     *reasons = json_object_get(verdict, "reasons");
        g_autoptr(GString) text = g_string_new("");
        for (size_t r = 0; r < json_array_size(reasons); r++)
            g_string_append_printf(text, "%s%s", r ? "; " : "",
                                   json_string_value(json_array_get(reasons, r)));
        csv_append_text(csv, json_get_text(verdict, "recording"));
        g_string_append_printf(csv, ",%.4f,%s,", json_get_number(verdict, "score"),
                               text->len ? "false" : "true");
        csv_append_text(csv, text->str);
        g_string_append_c(csv, '\n');
    }
    return g_string_free(csv, false);
}

static int compare_numbers(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

/* On one line, as LeRobot's --dataset.episodes takes them. An episode's number ends its name. */
static char *episodes_new(const json_t *ranking, const char *path, GError **error) {
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < json_array_size(ranking); i++) {
        const char *name = json_get_text(json_array_get(ranking, i), "recording");
        const char *digits = name + strlen(name);
        while (digits > name && g_ascii_isdigit(digits[-1]))
            digits--;
        gint64 number = 0;
        if (!g_ascii_string_to_signed(digits, 10, 0, G_MAXINT, &number, NULL) ||
            !g_hash_table_add(seen, GINT_TO_POINTER((int)number))) {
            g_set_error(
                error, STEPWISE_ERROR, ERROR_USAGE,
                "%s would list episodes by number, and '%s' has none of its own; curate one "
                "data set at a time, or write the ranking as .csv",
                path, name);
            return NULL;
        }
        if (json_is_true(json_object_get(json_array_get(ranking, i), "keep")))
            g_array_append_vals(kept, &(int){(int)number}, 1);
    }
    g_array_sort(kept, compare_numbers);
    GString *text = g_string_new("[");
    for (guint i = 0; i < kept->len; i++)
        g_string_append_printf(text, "%s%d", i ? "," : "", g_array_index(kept, int, i));
    return g_string_free(g_string_append(text, "]\n"), false);
}

static bool run(Call *call, GError **error) {
    Output output;
    g_auto(Reader) reader = {0};
    Reference reference;
    if (!output_choose(&output, call, "csv|json", "", error) ||
        !reader_open(&reader, call, error) || !reader_reference(&reader, &reference, error))
        return false;
    const Procedure *procedure = reader.procedure;
    bool own = !call->inputs[0];
    g_autoptr(GPtrArray) recordings =
        own ? g_ptr_array_ref(procedure->recordings)
            : reader_recordings(&reader, call, call->inputs, false, error);
    if (!recordings)
        return false;
    g_autoptr(Segments) segments =
        own ? NULL : procedure_segment_known(procedure, recordings, call->job, error);
    json_t *ranking = own || segments
                          ? ranking_new(procedure, reference, recordings,
                                        own ? procedure->segments : segments, call->job, error)
                          : NULL;
    if (!ranking)
        return false;
    call->json = json_pack("{so}", "recordings", ranking);
    if (!output.path)
        return true;
    char *text =
        output_is(output, "json") ? episodes_new(ranking, output.path, error) : csv_new(ranking);
    return text && output_text(output, call, text, error);
}

const Command curate_command = {"curate", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_curate(StwContext *context, const char *procedure, const char *const *inputs,
                     const StwOptions *options, StwResult **result) {
    return command_run(&curate_command, (Call){.procedure = procedure, .inputs = inputs}, context,
                       options, result);
}
