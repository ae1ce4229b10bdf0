#include "review/find.h"
#include "api/loading.h"
#include "api/outputs.h"
#include "base/limits.h"
#include "formats/csv.h"
#include "media/contact_sheet.h"
#include "report/pages.h"

#define FORMATS "html|png|jpg|jpeg|csv|json"
enum { MOST_ON_SHEET = 47 }; /* with the query, they fill the grid */

static const Setting find_settings[] = {
    {"top", SETTING_INT, NULL, "N", "Only the best N; one for each recording if not given", 1,
     LIMIT_RECORDINGS},
    {"output", SETTING_PATH, NULL, "FILE",
     "Also write a contact sheet (.html, .png, .jpg), or the matches (.csv, .json)"},
    {"format", SETTING_TEXT, NULL, "html|csv|json", "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, find_settings);
    add_settings(tables, input_settings);
}

static const char *step_of(const Procedure *procedure, Match match) {
    return match.step < 0 ? BACKGROUND : task_graph_step(procedure->graph, match.step)->name;
}

static char *matches_to_csv(const Procedure *procedure, const Match *matches, int count) {
    GString *out = g_string_new("recording,time,step,score\n");
    for (int i = 0; i < count; i++) {
        csv_append_text(out, recordings_at(procedure->recordings, matches[i].recording)->name);
        g_string_append_printf(out, ",%.3f,", matches[i].time);
        csv_append_text(out, step_of(procedure, matches[i]));
        g_string_append_printf(out, ",%.3f\n", matches[i].score);
    }
    return g_string_free(out, false);
}

static bool write_sheet(const char *path, const Procedure *procedure, Moment query,
                        const Match *matches, int count, Job *job, GError **error) {
    Moment moments[MOST_ON_SHEET + 1] = {query};
    g_autoptr(GPtrArray) captions = g_ptr_array_new_with_free_func(g_free);
    if (count > MOST_ON_SHEET)
        job_note(job, "The sheet shows the best %d; an .html one shows all.", MOST_ON_SHEET);
    count = MIN(count, MOST_ON_SHEET);
    for (int i = 0; i < count; i++) {
        const Recording *recording = recordings_at(procedure->recordings, matches[i].recording);
        char *caption = g_strdup_printf("%s at %.2f s\n%s, %.2f", recording->name, matches[i].time,
                                        step_of(procedure, matches[i]), matches[i].score);
        g_ptr_array_add(captions, caption);
        moments[i + 1] = (Moment){recording, matches[i].time, caption};
    }
    return contact_sheet_write(moments, count + 1, path, job, error);
}

static bool run(Call *call, GError **error) {
    Output output;
    g_auto(Reader) reader = {0};
    Reference reference;
    ObservedMoment seen;
    if (!output_choose(&output, call, FORMATS, "html", error) ||
        !reader_open(&reader, call, error) || !reader_reference(&reader, &reference, error) ||
        !reader_step_model(&reader, call, error) ||
        !reader_observe(&reader, call, call->first, &seen, error))
        return false;
    g_autoptr(GArray) found =
        find_matches(reference, &reader.model, seen.recording, seen.time, call->job, error);
    if (!found)
        return false;
    const Procedure *procedure = reader.procedure;
    const Match *matches = (const Match *)found->data;
    int top = settings_int(call->settings, "top");
    int count = top ? MIN(top, (int)found->len) : (int)found->len;
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(
            list,
            json_pack("{ss so ss so}", "recording",
                      recordings_at(procedure->recordings, matches[i].recording)->name, "time",
                      json_rounded(matches[i].time, 3), "step", step_of(procedure, matches[i]),
                      "score", json_rounded(matches[i].score, 3)));
    call->json = json_pack("{so}", "matches", list);
    Moment query = {seen.recording, seen.time, "what you asked for"};
    if (!output.format)
        return true;
    if (output_is(output, "html"))
        return find_page_write(output.path, procedure, query, call->json, error);
    if (output_is(output, "json"))
        return output_json(output, call, call->json, error);
    if (output_is(output, "csv"))
        return output_text(output, call, matches_to_csv(procedure, matches, count), error);
    return write_sheet(output.path, procedure, query, matches, count, call->job, error);
}

const Command find_command = {"find", NEEDS_PROCEDURE | NEEDS_FIRST, list_settings, run};

StwStatus stw_find(StwContext *context, const char *procedure, const char *observation,
                   const StwOptions *options, StwResult **result) {
    return command_run(&find_command, (Call){.procedure = procedure, .first = observation}, context,
                       options, result);
}
