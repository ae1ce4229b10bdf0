#include "api/call.h"
#include "api/saving.h"
#include "procedure/rules.h"

static bool run(Call *call, GError **error) {
    g_autoptr(Procedure) procedure = procedure_open(call->procedure, PROCEDURE_UPDATE, error);
    if (!procedure)
        return false;
    bool merged = false, had_planner = procedure->planner != NULL;
    if (!procedure_rename(procedure, call->first, call->second, &merged, error) ||
        (merged && !procedure->graph_edited && !procedure_learn_graph(procedure, error)) ||
        !save_with_report(procedure, call->job, error))
        return false;
    if (had_planner && !procedure->planner)
        warn_of_retired_planner(procedure, call->job);
    call->json = task_graph_to_json(procedure->graph);
    json_object_set_new(call->json, "merged", json_boolean(merged));
    return true;
}

const Command rename_command = {"rename", NEEDS_PROCEDURE | NEEDS_FIRST | NEEDS_SECOND, NULL, run};

StwStatus stw_rename(StwContext *context, const char *procedure, const char *old_name,
                     const char *new_name, const StwOptions *options, StwResult **result) {
    return command_run(&rename_command,
                       (Call){.procedure = procedure, .first = old_name, .second = new_name},
                       context, options, result);
}
