/* What every public function goes through: checked options in, a result or an error out. */
#pragma once

#include "base/job.h"
#include "base/settings.h"

#include <stepwise/stepwise.h>

typedef struct {
    /* Given by the public function. */
    const char *procedure;
    const char *const *inputs; /* never NULL when the command runs, but it may be empty */
    const char *first, *second;
    void *data; /* what is no text */
    StwListening listening;
    void *user;
    /* Set before the command runs. */
    Job *job;
    Settings *settings;
    const char *outputs[2]; /* the paths that it is asked to write, or NULL */
    /* Set by the command. */
    json_t *json;
    char *document;
} Call;

/* The arguments that must not be NULL or empty, and the one that is an output. */
enum {
    NEEDS_PROCEDURE = 1,
    NEEDS_INPUTS = 2,
    NEEDS_FIRST = 4,
    NEEDS_SECOND = 8,
    WRITES_FIRST = 16,
    WRITES_SECOND = 32
};

typedef struct {
    const char *name;
    int needs;
    /* Adds each of its tables of Setting to the array. "threads" is always there. */
    void (*list_settings)(GPtrArray *tables);
    bool (*run)(Call *call, GError **error);
} Command;

StwStatus command_run(const Command *command, Call call, StwContext *context,
                      const StwOptions *options, StwResult **result);

static inline void add_settings(GPtrArray *tables, const Setting *table) {
    g_ptr_array_add(tables, (Setting *)table);
}

/* Each is defined beside its public function. */
extern const Command learn_command, relearn_command, ask_command, segment_command, level_command,
    rename_command, graph_command, report_command, check_command, align_command, find_command,
    train_planner_command, plan_command, walk_command, features_command, convert_command,
    eval_steps_command, eval_plan_command, eval_walk_command, demo_command;
extern const Command watch_command, edit_command, guide_command, describe_command, curate_command,
    cache_command, annotate_command;
