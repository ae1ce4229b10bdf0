#include "api/planning.h"
#include "api/saving.h"
#include "learn/reduce.h"
#include "procedure/known.h"
#include "procedure/labelled.h"

static const Setting train_settings[] = {
    {"labels", SETTING_PATH, NULL, "FILE", "Train on these segments, and not the procedure's own"},
    {"states", SETTING_PATH, NULL, "DIR",
     "Feature tables named as the recordings, for the MGAIL planners' training states"},
    {"force", SETTING_FLAG, NULL, NULL,
     "Drop what you edited in a procedure that is made again from labels"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, train_settings);
    add_settings(tables, training_settings);
    add_settings(tables, input_settings);
    add_settings(tables, recipe_settings);
    add_settings(tables, reduce_settings);
    planner_list_settings(tables);
}

/* The procedure that gets the planner, and what the planner learns from. */
typedef struct {
    Reader reader;
    GPtrArray *read;  /* recordings that are not the procedure's, or NULL */
    Segments *labels; /* segments that are not the procedure's, or NULL */
} Material;

static void material_clear(Material *material) {
    g_clear_pointer(&material->read, g_ptr_array_unref);
    g_clear_pointer(&material->labels, segments_free);
    reader_clear(&material->reader);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Material, material_clear)

/* Takes the new procedure, which may be NULL after an error. */
static bool fill(Call *call, Material *material, Procedure *procedure, GError **error) {
    reader_clear(&material->reader);
    material->reader.procedure = procedure;
    if (!procedure || (call->inputs[0] && !load_for_learning(call, call->inputs, procedure, error)))
        return false;
    Segments *labels = planning_labels(call, procedure->recordings, error);
    return labels && procedure_take_labels(procedure, labels, error);
}

/* New recordings without labels are cut into the procedure's steps. */
static bool gather(Call *call, Material *material, GError **error) {
    const Procedure *procedure = material->reader.procedure;
    bool labelled = settings_given(call->settings, "labels");
    if (call->inputs[0]) {
        if (!labelled && !procedure_need_model(procedure, error))
            return false;
        material->read = reader_recordings(&material->reader, call, call->inputs, true, error);
        if (!material->read)
            return false;
    }
    if (labelled)
        material->labels =
            planning_labels(call, material->read ? material->read : procedure->recordings, error);
    else if (material->read)
        material->labels = procedure_segment_known(procedure, material->read, call->job, error);
    return material->labels || (!labelled && !material->read);
}

/* A procedure that came from labels is made anew from new ones. A learned one is never replaced. */
static bool material_open(Call *call, Material *material, GError **error) {
    const char *folder = call->procedure, *labels = settings_text(call->settings, "labels");
    if (!check_labels_file(call, error))
        return false;
    if (!procedure_exists(folder))
        return labels ? fill(call, material, procedure_create(folder, error), error)
                      : fail(error, ERROR_USAGE,
                             "%s is not a procedure; make it with `stepwise learn RECORDINGS -o "
                             "%s`, or give --labels to make it from those",
                             folder, folder);
    Procedure *procedure = material->reader.procedure =
        procedure_open(folder, PROCEDURE_NEW_PLANNER, error);
    if (!procedure)
        return false;
    if (!labels || !procedure_is_labelled(procedure) || (procedure->recipe && !call->inputs[0]))
        return gather(call, material, error);
    if (procedure_labels_edited(procedure) && !settings_flag(call->settings, "force"))
        return fail(error, ERROR_USAGE,
                    "%s holds your edits, and these labels would replace them; train on the edited "
                    "steps with `stepwise train-planner %s`, or drop them with --force",
                    folder, folder);
    return fill(call, material, procedure_renew(procedure), error);
}

static bool take_states(Call *call, Corpus *corpus, const PlanProtocol *protocol, GError **error) {
    const char *folder = settings_text(call->settings, "states");
    if (!folder)
        return true;
    g_autoptr(Settings) settings = settings_copy(call->settings);
    for (const Setting *setting = recipe_settings; setting->name; setting++)
        settings_put(settings, setting->name, NULL); /* those were for the videos */
    g_autoptr(GPtrArray) tables =
        load_apart(&(Call){.job = call->job, .settings = settings}, folder, error);
    return tables && corpus_take_states(corpus, tables, protocol, error);
}

static json_t *result_new(const Procedure *procedure, const Corpus *corpus,
                          const TaskGraph *steps) {
    json_t *names = json_array();
    for (int i = 0; i < task_graph_size(steps); i++)
        json_array_append_new(names, json_string(task_graph_step(steps, i)->name));
    const Demonstrations *shown = &corpus->shown;
    return json_pack("{sO so si si si sb}", "planner", json_object_get(procedure->planner, "name"),
                     "steps", names, "recordings", shown->recordings, "segments", shown->count,
                     "tasks", shown->tasks, "observations", shown->width > 0);
}

static bool train(Call *call, const Material *material, GError **error) {
    Procedure *procedure = material->reader.procedure;
    const GPtrArray *recordings = material->read ? material->read : procedure->recordings;
    const PlanProtocol *protocol = plan_protocol_named(settings_text(call->settings, "protocol"));
    g_autoptr(Segments) rows = plan_protocol_training_rows(
        protocol, material->labels ? material->labels : procedure->segments, recordings,
        settings_int(call->settings, "seed"), error);
    g_autoptr(TaskGraph) steps = task_graph_new();
    CorpusSource source = {rows, steps, recordings, protocol};
    g_auto(Corpus) corpus = {0};
    if (!rows || !plan_protocol_span(protocol, rows, &source.span, error) ||
        !corpus_build(&corpus, source, error) || !take_states(call, &corpus, protocol, error))
        return false;
    Training training = {&corpus, steps, procedure->graph, call->settings, call->job};
    procedure->planner = planner_train(&training, procedure->planner_model, error);
    if (!procedure->planner)
        return false;
    call->json = result_new(procedure, &corpus, steps);
    return true;
}

static bool run(Call *call, GError **error) {
    g_auto(Material) material = {0};
    if (!planner_named(settings_text(call->settings, "planner"), error) ||
        !material_open(call, &material, error) || !train(call, &material, error))
        return false;
    if (!material.labels && !procedure_reliable(material.reader.procedure))
        job_warn(call->job, "the steps of %s are no better than chance, and so will its plans be",
                 call->procedure);
    return save_with_report(material.reader.procedure, call->job, error);
}

const Command train_planner_command = {"train-planner", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_train_planner(StwContext *context, const char *procedure, const char *const *inputs,
                            const StwOptions *options, StwResult **result) {
    return command_run(&train_planner_command, (Call){.procedure = procedure, .inputs = inputs},
                       context, options, result);
}
