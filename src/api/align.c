#include "review/align.h"
#include "api/loading.h"
#include "api/outputs.h"
#include "learn/learn.h"
#include "media/side_by_side.h"
#include "review/visits.h"

static const Setting align_settings[] = {
    {"monotone", SETTING_FLAG, NULL, NULL, "Take both as the same steps in the same order"},
    {"output", SETTING_PATH, NULL, "FILE", "Where to write: .csv, .json, or .mp4 for both in step"},
    {"format", SETTING_TEXT, NULL, "csv|json|mp4", "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, align_settings);
    add_settings(tables, input_settings);
}

static double time_of(const Recording *recording, double row) {
    int below = (int)CLAMP(row, 0, recording->features.rows - 1);
    double start = recording_time(recording, below), end = recording_time(recording, below + 1);
    return start + (end - start) * CLAMP(row - below + 0.5, 0, 1.5);
}

static bool find_partners(double *partner, const Call *call, Reader *reader, const Recording *a,
                          const Recording *b, GError **error) {
    const Procedure *procedure = reader->procedure;
    g_auto(Matrix) left = {0}, right = {0};
    g_autoptr(Settings) learned_with = learn_settings_from_json(procedure->settings, error);
    if (!learned_with || !reader_step_model(reader, call, error) ||
        !learn_embed(procedure->model, learned_with, a->features, &left, error) ||
        !learn_embed(procedure->model, learned_with, b->features, &right, error))
        return false;
    g_autoptr(GArray) of_a = visits_decode(&reader->model, a->features, check_inference(), error);
    g_autoptr(GArray) of_b =
        of_a ? visits_decode(&reader->model, b->features, check_inference(), error) : NULL;
    return of_b && align_rows((Track){left, of_a, left.rows}, (Track){right, of_b, right.rows},
                              settings_flag(call->settings, "monotone"), partner, error);
}

static TimePair *pairs_new(const Call *call, Reader *reader, const Recording *a, const Recording *b,
                           GError **error) {
    int rows = a->features.rows;
    g_autofree double *partner = alloc_new(double, rows, error);
    if (!partner || !find_partners(partner, call, reader, a, b, error))
        return NULL;
    TimePair *pairs = alloc_new(TimePair, rows, error);
    for (int i = 0; pairs && i < rows; i++)
        pairs[i] = (TimePair){time_of(a, i),
                              isnan(partner[i]) ? NAN : fmin(time_of(b, partner[i]), b->end)};
    return pairs;
}

static char *pairs_to_csv(const TimePair *pairs, int count) {
    GString *out = g_string_new("a,b\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(out, isnan(pairs[i].b) ? "%.3f,\n" : "%.3f,%.3f\n", pairs[i].a,
                               pairs[i].b);
    return g_string_free(out, false);
}

static bool run(Call *call, GError **error) {
    Output output;
    g_auto(Reader) reader = {0};
    if (!output_choose(&output, call, "csv|json|mp4", "mp4", error) ||
        !reader_open(&reader, call, error) || !procedure_need_model(reader.procedure, error))
        return false;
    const Recording *a = reader_recording(&reader, call, call->first, error);
    const Recording *b = a ? reader_recording(&reader, call, call->second, error) : NULL;
    g_autofree TimePair *pairs = b ? pairs_new(call, &reader, a, b, error) : NULL;
    if (!pairs)
        return false;
    int count = a->features.rows;
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(
            list, json_pack("[oo]", json_rounded(pairs[i].a, 3), json_rounded(pairs[i].b, 3)));
    call->json = json_pack("{ss ss so}", "a", a->name, "b", b->name, "pairs", list);
    if (output_is(output, "mp4"))
        return side_by_side_write(a, b, pairs, count, output.path, call->job, error);
    if (output_is(output, "json"))
        return output_json(output, call, call->json, error);
    return output_text(output, call, pairs_to_csv(pairs, count), error);
}

const Command align_command = {"align", NEEDS_PROCEDURE | NEEDS_FIRST | NEEDS_SECOND, list_settings,
                               run};

StwStatus stw_align(StwContext *context, const char *procedure, const char *a, const char *b,
                    const StwOptions *options, StwResult **result) {
    return command_run(&align_command, (Call){.procedure = procedure, .first = a, .second = b},
                       context, options, result);
}
