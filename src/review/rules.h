/* The task graph's rules, in the form in which recordings are judged by them. */
#pragma once

#include "review/reference.h"

typedef struct {
    Reference reference;
    int steps;
    bool *before; /* [a * steps + b]: a must come before b, directly or not */
} Rules;

static inline bool rules_make(Rules *rules, Reference reference, GError **error) {
    *rules = (Rules){reference, task_graph_size(reference.graph),
                     task_graph_closure_new(reference.graph, error)};
    return rules->before != NULL;
}

static inline void rules_clear(Rules *rules) {
    g_clear_pointer(&rules->before, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rules, rules_clear)

static inline bool rules_before(const Rules *rules, int a, int b) {
    return rules->before[a * rules->steps + b];
}
