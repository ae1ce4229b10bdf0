#include "guide/guide.h"

#include "api/outputs.h"
#include "api/overwriting.h"
#include "base/files.h"

#define GUIDE_FORMATS "html|md|docx"

static const Setting guide_settings[] = {
    {"title", SETTING_TEXT, NULL, "TEXT", "Its title; the procedure's name if not given"},
    {"no-clips", SETTING_FLAG, NULL, NULL, "Leave the clips out of the HTML"},
    {"format", SETTING_TEXT, NULL, GUIDE_FORMATS, "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, guide_settings);
}

static bool write_guide(const Guide *guide, Output output, Call *call, GError **error) {
    if (output_is(output, "html"))
        return output_text(output, call, guide_to_html(guide), error);
    if (output_is(output, "md"))
        return guide_write_markdown(guide, output.path, error);
    g_autoptr(GBytes) bytes = guide_to_docx(guide, error);
    return bytes &&
           file_write(output.path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static json_t *result_new(const Guide *guide, const char *path) {
    json_t *steps = json_array();
    for (const GuideStep *step = guide->steps; step < guide->steps + guide->count; step++) {
        Example shown = step->picture.example;
        json_t *picture = step->picture.jpeg
                              ? json_pack("{ss so}", "recording", shown.recording->name, "time",
                                          json_rounded(shown.time, 3))
                              : NULL;
        json_array_append_new(steps,
                              json_pack("{ss so?}", "name", step->step->name, "picture", picture));
    }
    return json_pack("{so so}", "guide", json_text(path), "steps", steps);
}

static bool run(Call *call, GError **error) {
    Output output;
    settings_put(call->settings, "output", call->first);
    if (!output_choose(&output, call, GUIDE_FORMATS, "", error))
        return false;
    g_autoptr(Procedure) procedure = procedure_open(call->procedure, PROCEDURE_READ, error);
    if (!procedure || !overwriting_check_recordings(call, procedure->recordings, error))
        return false;
    GuideOptions options = {settings_text(call->settings, "title"),
                            output_is(output, "html") &&
                                !settings_flag(call->settings, "no-clips")};
    g_autoptr(Guide) guide = guide_new(procedure, options, call->job, error);
    if (!guide || !write_guide(guide, output, call, error))
        return false;
    if (!procedure_reliable(procedure))
        job_warn(call->job,
                 "the steps of %s are no better than chance; correct them with `stepwise edit` "
                 "before anyone follows this guide",
                 call->procedure);
    call->json = result_new(guide, output.path);
    return true;
}

const Command guide_command = {"guide", NEEDS_PROCEDURE | NEEDS_FIRST | WRITES_FIRST, list_settings,
                               run};

StwStatus stw_guide(StwContext *context, const char *procedure, const char *output,
                    const StwOptions *options, StwResult **result) {
    return command_run(&guide_command, (Call){.procedure = procedure, .first = output}, context,
                       options, result);
}
