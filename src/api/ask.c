#include "api/loading.h"
#include "api/outputs.h"
#include "base/limits.h"
#include "formats/csv.h"
#include "review/questions.h"

static const Setting ask_settings[] = {
    {"top", SETTING_INT, "10", "N", "How many questions", 1, LIMIT_QUESTIONS},
    {"output", SETTING_PATH, NULL, "FILE",
     "Also write them: .csv, with a column `step` to fill in and give to relearn, or .json"},
    {"format", SETTING_TEXT, NULL, "csv|json", "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, ask_settings);
}

static char *questions_to_csv(const json_t *questions) {
    GString *out = g_string_new("recording,time,step,guess\n");
    for (size_t i = 0; i < json_array_size(questions); i++) {
        const json_t *question = json_array_get(questions, i);
        csv_append_text(out, json_get_text(question, "recording"));
        g_string_append_printf(out, ",%.3f,,", json_get_number(question, "time"));
        csv_append_text(out, json_get_text(question, "guess"));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

static bool run(Call *call, GError **error) {
    Output output;
    g_auto(Reader) reader = {0};
    Reference reference;
    if (!output_choose(&output, call, "csv|json", "", error) ||
        !reader_open(&reader, call, error) || !reader_reference(&reader, &reference, error))
        return false;
    json_t *list =
        questions_new(reference, reader.procedure->marks, settings_int(call->settings, "top"));
    call->json = json_pack("{so so}", "questions", list, "expected_right",
                           json_rounded(expected_share_right(reference.segments), 3));
    if (output_is(output, "csv"))
        return output_text(output, call, questions_to_csv(list), error);
    return !output.format || output_json(output, call, call->json, error);
}

const Command ask_command = {"ask", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_ask(StwContext *context, const char *procedure, const StwOptions *options,
                  StwResult **result) {
    return command_run(&ask_command, (Call){.procedure = procedure}, context, options, result);
}
