#include "api/teaching.h"
#include "procedure/switching.h"

static bool parse_level(const char *name, Level *level, GError **error) {
    for (*level = 0; *level < LEVELS; ++*level)
        if (g_str_equal(name, LEVEL_NAMES[*level]))
            return true;
    return fail(error, ERROR_USAGE, "there is no level '%s'; give coarse, usual or fine", name);
}

static bool check_method(const Procedure *procedure, GError **error) {
    g_autoptr(Settings) settings = procedure_need_model(procedure, error)
                                       ? learn_settings_from_json(procedure->settings, error)
                                       : NULL;
    return settings && (learn_uses_step_model(settings) ||
                        fail(error, ERROR_USAGE,
                             "%s was learned with the segmenter '%s', which has one level; learn "
                             "with the default method, or with other --steps",
                             procedure->folder, settings_text(settings, "segmenter")));
}

static bool switch_to(Call *call, Procedure *procedure, Level level, GError **error) {
    bool had_planner = procedure->planner != NULL;
    int size = task_graph_size(procedure->graph);
    Level before = procedure_level(procedure);
    if (!procedure_switch_level(procedure, level, call->job, error))
        return false;
    if (level < before && task_graph_size(procedure->graph) > level_steps(LEVEL_COARSE, size))
        job_note(call->job, "Steps that you have named, labelled or ruled on stay apart; `stepwise "
                            "rename` joins two.");
    return teaching_finish(call, procedure, had_planner, error);
}

static bool run(Call *call, GError **error) {
    Level level = LEVEL_USUAL;
    if (call->first && !parse_level(call->first, &level, error))
        return false;
    g_autoptr(Procedure) procedure =
        procedure_open(call->procedure, call->first ? PROCEDURE_UPDATE : PROCEDURE_READ, error);
    if (!procedure || !check_method(procedure, error))
        return false;
    procedure_tell(procedure, call->job);
    if (!call->first || level == procedure_level(procedure))
        call->json = task_graph_to_json(procedure->graph);
    else if (!switch_to(call, procedure, level, error))
        return false;
    json_t *levels = json_array();
    for (level = 0; level < LEVELS; level++)
        json_array_append_new(levels, json_pack("{ss si}", "name", LEVEL_NAMES[level], "steps",
                                                procedure_level_steps(procedure, level)));
    json_object_update_new(
        call->json,
        json_pack("{ss so}", "level", LEVEL_NAMES[procedure_level(procedure)], "levels", levels));
    return true;
}

const Command level_command = {"level", NEEDS_PROCEDURE, NULL, run};

StwStatus stw_level(StwContext *context, const char *procedure, const char *level,
                    const StwOptions *options, StwResult **result) {
    return command_run(&level_command, (Call){.procedure = procedure, .first = level}, context,
                       options, result);
}
