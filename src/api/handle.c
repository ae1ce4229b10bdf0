#include "api/handle.h"

#include "api/loading.h"
#include "features/stream_choice.h"
#include "procedure/step_model.h"

static const Setting open_settings[] = {
    {"backbone", SETTING_PATH, NULL, "NAME|PATH",
     "Where the procedure's backbone is, if it has moved"},
    DEVICE_SETTING,
    {0},
};

static void list_open_settings(GPtrArray *tables) {
    add_settings(tables, open_settings);
}

void stw_procedure_free(StwProcedure *procedure) {
    if (!procedure)
        return;
    for (int s = 0; s < LIMIT_STREAMS; s++) {
        backbone_free(procedure->streams[s].backbone);
        recipe_clear(&procedure->streams[s].recipe);
    }
    reducers_clear(&procedure->reducers);
    tracking_free(procedure->tracking);
    step_model_clear(&procedure->model);
    g_mutex_clear(&procedure->opening);
    g_free(procedure->backbone_name);
    procedure_free(procedure->procedure);
    g_free(procedure);
}

bool handle_need_place(const void *place, GError **error) {
    return place ||
           fail(error, ERROR_USAGE, "a procedure or a place for the result is NULL; give one");
}

static bool read_streams(StwProcedure *handle, GError **error) {
    const json_t *recipe = handle->procedure->recipe;
    StoredStream stored[LIMIT_STREAMS];
    if (!streams_read_recipe(recipe, stored, &handle->count, &handle->rate, error))
        return false;
    for (int s = 0; s < handle->count; s++) {
        handle->streams[s].name = stored[s].name;
        if (!recipe_from_json(&handle->streams[s].recipe, stored[s].recipe, "procedure.json",
                              error))
            return false;
    }
    return !procedure_need_model(handle->procedure, NULL) ||
           reducers_open(&handle->reducers, handle->procedure->model, handle->count, error);
}

StwProcedure *handle_open(Call *call, GError **error) {
    g_autoptr(StwProcedure) handle = g_new0(StwProcedure, 1);
    g_mutex_init(&handle->opening);
    handle->backbone_name = g_strdup(settings_text(call->settings, "backbone"));
    if (!(handle->procedure = procedure_open(call->procedure, PROCEDURE_READ, error)))
        return NULL;
    procedure_tell(handle->procedure, call->job);
    if (handle->procedure->recipe && !read_streams(handle, error))
        return NULL;
    for (int s = 0; s < handle->count; s++)
        recipe_use_device(&handle->streams[s].recipe, call->settings);
    return g_steal_pointer(&handle);
}

static bool open_handle(Call *call, GError **error) {
    return handle_need_place(call->data, error) &&
           (*(StwProcedure **)call->data = handle_open(call, error)) != NULL;
}

StwStatus stw_procedure_open(StwContext *context, const char *folder, const StwOptions *options,
                             StwProcedure **procedure) {
    static const Command command = {"stw_procedure_open", NEEDS_PROCEDURE, list_open_settings,
                                    open_handle};
    if (procedure)
        *procedure = NULL;
    return command_run(&command, (Call){.procedure = folder, .data = procedure}, context, options,
                       NULL);
}

int stw_procedure_step(const StwProcedure *procedure, size_t index, StwStep *step) {
    const TaskGraph *graph = procedure->procedure->graph;
    if (index >= graph->steps->len)
        return 0;
    const Step *own = task_graph_step(graph, (int)index);
    *step = (StwStep){own->id, own->name, own->notes.description, own->optional, own->repeats};
    return 1;
}

int stw_procedure_edge(const StwProcedure *procedure, size_t index, StwEdge *edge) {
    const GArray *edges = procedure->procedure->graph->edges;
    if (index >= edges->len)
        return 0;
    Edge own = g_array_index(edges, Edge, index);
    *edge = (StwEdge){(size_t)own.before, (size_t)own.after};
    return 1;
}

int stw_procedure_loop(const StwProcedure *procedure, size_t index, StwLoop *loop) {
    const GArray *loops = procedure->procedure->graph->loops;
    if (index >= loops->len)
        return 0;
    Loop own = g_array_index(loops, Loop, index);
    *loop = (StwLoop){(const int *)own.steps->data, own.steps->len, own.least, own.most};
    return 1;
}

size_t stw_procedure_columns(const StwProcedure *procedure) {
    return (size_t)procedure->streams[0].recipe.columns;
}

double stw_procedure_rate(const StwProcedure *procedure) {
    return procedure->rate;
}

int stw_procedure_stream(const StwProcedure *procedure, size_t index, StwStream *stream) {
    if (index >= (size_t)procedure->count)
        return 0;
    const HandleStream *own = &procedure->streams[index];
    *stream = (StwStream){own->name, own->recipe.backbone != NULL, (size_t)own->recipe.columns,
                          own->recipe.rate};
    return 1;
}

const StepModel *handle_model(StwProcedure *handle, Job *job, GError **error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&handle->opening);
    if (handle->model.steps > 0)
        return &handle->model;
    g_auto(StepModel) model = {0};
    if (!procedure_step_model(handle->procedure, &model, job, error))
        return NULL;
    handle->model = model;
    model = (StepModel){0};
    return &handle->model;
}

const Tracking *handle_tracking(StwProcedure *handle, Job *job, GError **error) {
    Reference reference;
    const StepModel *model = reader_reference(&(Reader){handle->procedure}, &reference, error)
                                 ? handle_model(handle, job, error)
                                 : NULL;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&handle->opening);
    if (model && !handle->tracking)
        handle->tracking = tracking_new(reference, model, job, error);
    return model ? handle->tracking : NULL;
}

const Backbone *handle_backbone(StwProcedure *handle, int stream, Job *job, GError **error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&handle->opening);
    HandleStream *own = &handle->streams[stream];
    const char *name = handle->backbone_name ? handle->backbone_name : own->recipe.backbone;
    if (!own->backbone && recipe_check_backbone(&own->recipe, name, error))
        own->backbone = backbone_open(name, own->recipe.options, job, error);
    return own->backbone;
}

int handle_find_stream(const StwProcedure *handle, const char *name, bool frames, GError **error) {
    int found = -1;
    g_autoptr(GString) all = g_string_new("");
    for (int s = handle->count - 1; s >= 0; s--) {
        const HandleStream *own = &handle->streams[s];
        if (g_strcmp0(own->name, name) == 0 || !own->name)
            return s;
        if (name ? stream_is_called(own->name, name) : frames == (own->recipe.backbone != NULL))
            found = s;
        g_string_prepend(g_string_prepend(all, own->name), s ? ", " : "");
    }
    if (found < 0 && name)
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "%s has no stream '%s'; give one of %s",
                    handle->procedure->folder, name, all->str);
    return name ? found : MAX(found, 0);
}
