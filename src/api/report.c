#include "report/report.h"

#include "api/overwriting.h"
#include "api/time_study.h"
#include "features/store.h"
#include "report/previews.h"
#include "report/relink.h"

static const Setting report_settings[] = {
    {"recordings", SETTING_PATH, NULL, "DIR", "Where the recordings are now, if they have moved"},
    {"previews", SETTING_FLAG, NULL, NULL,
     "Keep a small H.264 copy of each recording in the procedure, which any browser plays"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, report_settings);
    add_settings(tables, time_study_settings);
}

static bool relink(Call *call, Procedure *procedure, const char *folder, GError **error) {
    const char *const inputs[] = {folder, NULL};
    g_autoptr(GPtrArray) found = recordings_find(inputs, call->settings, call->job, error);
    if (!found)
        return false;
    int linked = recordings_relink(procedure->recordings, found, call->job);
    if (linked == 0)
        return fail(error, ERROR_INPUT,
                    "%s holds none of the recordings of %s; name the folder that they are in now",
                    folder, procedure->folder);
    json_object_set_new(call->json, "relinked", json_integer(linked));
    return procedure_save(procedure, error);
}

static bool make_previews(Call *call, const Procedure *procedure, GError **error) {
    int count = 0;
    if (!previews_write(procedure, &count, call->job, error))
        return false;
    json_object_set_new(call->json, "previews", json_integer(count));
    return true;
}

static bool run(Call *call, GError **error) {
    if (!time_study_check(call, error))
        return false;
    g_autoptr(Procedure) procedure = procedure_open(call->procedure, PROCEDURE_UPDATE, error);
    if (!procedure || !overwriting_check_recordings(call, procedure->recordings, error))
        return false;
    procedure_tell(procedure, call->job);
    g_autofree char *path = report_path_new(procedure);
    call->json = json_pack("{so}", "report", json_text(path));
    const char *folder = settings_text(call->settings, "recordings");
    return (!folder || relink(call, procedure, folder, error)) &&
           (!settings_flag(call->settings, "previews") || make_previews(call, procedure, error)) &&
           report_write(procedure, call->job, error) &&
           time_study_give(call, procedure->graph, procedure->recordings, procedure->segments,
                           error);
}

const Command report_command = {"report", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_report(StwContext *context, const char *procedure, const StwOptions *options,
                     StwResult **result) {
    return command_run(&report_command, (Call){.procedure = procedure}, context, options, result);
}
