/* The loops of a task graph: keeping them as its steps change, and their JSON. */
#pragma once

#include "base/graph.h"

static inline int task_graph_loops(const TaskGraph *graph) {
    return (int)graph->loops->len;
}

static inline Loop *task_graph_loop(const TaskGraph *graph, int index) {
    return &g_array_index(graph->loops, Loop, index);
}

static inline int loop_size(const Loop *loop) {
    return (int)loop->steps->len;
}

static inline int loop_step(const Loop *loop, int place) {
    return g_array_index(loop->steps, int, place);
}

Loop loop_new(void);
void loop_clear(Loop *loop);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loop, loop_clear)
/* Of Loop. */
GArray *loops_new(void);

/* A step's place in the loop, or -1. */
int loop_place(const Loop *loop, int step);
/* The index of the loop that a step is in, or -1. */
int task_graph_loop_of(const TaskGraph *graph, int step);

/* Appends a copy, and says that its steps repeat. */
void task_graph_add_loop(TaskGraph *graph, const Loop *loop);
/* Replaces the loops by another graph's. becomes has, for each step there, its index here or -1.
 * A step stays in the first loop that has it, and a loop without steps goes. */
void task_graph_take_loops(TaskGraph *graph, const TaskGraph *other, const int *becomes);
/* Removes those with a step that does not repeat, and returns whether there were any. */
bool task_graph_prune_loops(TaskGraph *graph);

/* [{"steps": [name], "counts": [least, most]}] */
json_t *loops_to_json(const TaskGraph *graph);
/* Reads that form as a user may have edited it; NULL is no loops. ids may be NULL, or has the id
 * of the step that a name meant earlier. */
bool loops_from_json(TaskGraph *graph, const json_t *list, const json_t *ids, GError **error);

/* "4 times" or "2 to 5 times". */
char *loop_counts_text_new(const Loop *loop);
