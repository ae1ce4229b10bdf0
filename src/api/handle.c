/* A procedure that is opened once, and then applied to what the caller holds in memory. */
#include "api/loading.h"
#include "api/reducing.h"
#include "features/held.h"
#include "learn/join.h"
#include "procedure/segmenting.h"

struct StwProcedure {
    Procedure *procedure;
    Recipe recipe;       /* all zeros for a procedure made from labels alone */
    char *backbone_name; /* where the user says that the recipe's is now, or NULL */
    GMutex opening;
    Backbone *backbone; /* opened for the first frames */
};

struct StwSegments {
    Segments *rows;
};

static const Setting open_settings[] = {
    {"backbone", SETTING_PATH, NULL, "NAME|DIR",
     "Where the procedure's backbone is, if it has moved"},
    {0},
};

static void list_open_settings(GPtrArray *tables) {
    add_settings(tables, open_settings);
}

void stw_procedure_free(StwProcedure *procedure) {
    if (!procedure)
        return;
    backbone_free(procedure->backbone);
    g_mutex_clear(&procedure->opening);
    g_free(procedure->backbone_name);
    recipe_clear(&procedure->recipe);
    procedure_free(procedure->procedure);
    g_free(procedure);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwProcedure, stw_procedure_free)

static bool need_place(const void *place, GError **error) {
    return place ||
           fail(error, ERROR_USAGE, "a procedure or a place for the result is NULL; give one");
}

static bool open_handle(Call *call, GError **error) {
    g_autoptr(StwProcedure) handle = g_new0(StwProcedure, 1);
    g_mutex_init(&handle->opening);
    handle->backbone_name = g_strdup(settings_text(call->settings, "backbone"));
    if (!need_place(call->data, error) ||
        !(handle->procedure = procedure_open(call->procedure, PROCEDURE_READ, error)))
        return false;
    procedure_tell(handle->procedure, call->job);
    const json_t *recipe = handle->procedure->recipe;
    if (recipe && !recipe_from_json(&handle->recipe, recipe, "procedure.json", error))
        return false;
    *(StwProcedure **)call->data = g_steal_pointer(&handle);
    return true;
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

size_t stw_procedure_columns(const StwProcedure *procedure) {
    return (size_t)procedure->recipe.columns;
}

double stw_procedure_rate(const StwProcedure *procedure) {
    return procedure->recipe.rate;
}

static bool need_backbone(StwProcedure *handle, Job *job, GError **error) {
    const Recipe *recipe = &handle->recipe;
    const char *name = handle->backbone_name ? handle->backbone_name : recipe->backbone;
    g_mutex_lock(&handle->opening);
    if (!handle->backbone && recipe_check_backbone(recipe, name, error))
        handle->backbone = backbone_open(name, recipe->options, job, error);
    bool open = handle->backbone != NULL;
    g_mutex_unlock(&handle->opening);
    return open;
}

typedef struct {
    StwProcedure *handle;
    Held held;
    StwSegments **result;
} HeldCall;

static bool segment_held(Call *call, GError **error) {
    const HeldCall *given = call->data;
    StwProcedure *handle = given->handle;
    Held held = given->held;
    if (!need_place(handle, error) || !need_place(given->result, error) ||
        !procedure_need_model(handle->procedure, error))
        return false;
    if (join_count(handle->procedure->model) > 1)
        return fail(error, ERROR_USAGE,
                    "%s was learned from several streams, and an array is one; give `segment` a "
                    "list of their files, or learn again with one of them in --streams",
                    handle->procedure->folder);
    Recording *recording = held_recording_new(held, &handle->recipe, error);
    if (!recording)
        return false;
    g_autoptr(GPtrArray) recordings = recordings_new();
    g_ptr_array_add(recordings, recording);
    Reducing reducing = {handle->procedure->model, &recording->features};
    if ((held.frames && !need_backbone(handle, call->job, error)) ||
        !held_scan(held, recording, &handle->recipe, held.frames ? handle->backbone : NULL,
                   call->job, reduce_block, &reducing, error))
        return false;
    Segments *rows = procedure_segment(handle->procedure, recordings, NULL, call->job, error);
    if (rows)
        *given->result = g_memdup2(&(StwSegments){rows}, sizeof(StwSegments));
    return rows != NULL;
}

static StwStatus segment(StwContext *context, HeldCall given, const StwOptions *options) {
    static const Command command = {"stw_procedure_segment", 0, NULL, segment_held};
    if (given.result)
        *given.result = NULL;
    return command_run(&command, (Call){.data = &given}, context, options, NULL);
}

StwStatus stw_procedure_segment_rows(StwContext *context, StwProcedure *procedure,
                                     const float *rows, size_t count, size_t columns, double rate,
                                     const StwOptions *options, StwSegments **segments) {
    return segment(context, (HeldCall){procedure, {count, rate, rows, columns}, segments}, options);
}

StwStatus stw_procedure_segment_frames(StwContext *context, StwProcedure *procedure,
                                       const unsigned char *frames, size_t count, size_t height,
                                       size_t width, double rate, const StwOptions *options,
                                       StwSegments **segments) {
    Held held = {count, rate, .frames = frames, .width = width, .height = height};
    return segment(context, (HeldCall){procedure, held, segments}, options);
}

int stw_segments_get(const StwSegments *segments, size_t index, StwSegment *segment) {
    if (index >= (size_t)segments->rows->count)
        return 0;
    const Segment *row = &segments->rows->rows[index];
    *segment = (StwSegment){row->recording, row->start, row->end, row->step, row->confidence};
    return 1;
}

void stw_segments_free(StwSegments *segments) {
    if (segments)
        segments_free(segments->rows);
    g_free(segments);
}
