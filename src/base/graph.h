/* The steps of a task, in their usual order, and which must come before which. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* What a step's time is worth in a time study. */
typedef enum { VALUE_UNSAID, VALUE_ADDED, VALUE_NECESSARY, VALUE_WASTE, VALUE_COUNT } StepValue;
/* "value-added", "necessary" and "waste"; NULL for the first. */
extern const char *const STEP_VALUE_NAMES[VALUE_COUNT];

/* What the user wrote of a step for its guide and time study. All zeros is nothing. */
typedef struct {
    char *description;
    StepValue value;
    char *picture; /* the recording whose frame at picture_time shows the step */
    double picture_time;
    json_t *other; /* its members in procedure.json that stepwise does not know; or NULL */
} StepNotes;

bool step_notes_any(const StepNotes *notes);
/* Fills in what `notes` does not say yet from `other`. */
void step_notes_fill(StepNotes *notes, const StepNotes *other);
/* Sets those of "description", "value" and "picture" that the object has; null withdraws one. */
bool step_notes_update(StepNotes *notes, const json_t *object, GError **error);

typedef struct {
    int id; /* stays the same when the step is renamed */
    char *name;
    bool optional;
    bool repeats;
    StepNotes notes;
} Step;

/* A direct prerequisite, as indexes into the steps. */
typedef struct {
    int before, after;
} Edge;

/* Steps that are done several times in a row. They all repeat, and each is in one loop at most.
 * See base/loops.h, and base/repetitions.h for counting. */
typedef struct {
    GArray *steps;   /* of int: indexes, in the order of one repetition */
    int least, most; /* the counts that a recording may have, unless it leaves the loop out */
} Loop;

typedef struct {
    GArray *steps;     /* of Step */
    GArray *edges;     /* of Edge */
    GArray *loops;     /* of Loop */
    bool loops_edited; /* by the user, so that learning must not replace them */
} TaskGraph;

TaskGraph *task_graph_new(void);
void task_graph_free(TaskGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskGraph, task_graph_free)

static inline int task_graph_size(const TaskGraph *graph) {
    return (int)graph->steps->len;
}

static inline Step *task_graph_step(const TaskGraph *graph, int index) {
    return &g_array_index(graph->steps, Step, index);
}

/* Appends a step with the next free id, and returns its index. */
int task_graph_add_step(TaskGraph *graph, const char *name);
/* A step's index, or -1. */
int task_graph_find(const TaskGraph *graph, const char *name);
int task_graph_find_id(const TaskGraph *graph, int64_t id);
/* As task_graph_find, but an unknown name is an error that suggests a near one. */
int task_graph_need(const TaskGraph *graph, const char *name, GError **error);

/* size x size: [a * size + b] says that a must come before b, directly or through other steps. */
bool *task_graph_closure_new(const TaskGraph *graph, GError **error);

/* {"steps": [{"id", "name", "optional", "repeats"}], "edges": [[before, after]], "loops"}, with
 * edges by name. A step also has the notes that there are: "description", "value", "picture":
 * {"recording", "time"}. */
json_t *task_graph_to_json(const TaskGraph *graph);
/* Reads that form as a user may have edited it, but for the loops. Messages start with source. */
TaskGraph *task_graph_from_json(const json_t *object, const char *source, GError **error);
