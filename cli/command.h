/* A command of the tool. Its flags and their help come from the library. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stepwise/stepwise.h>

enum { EXIT_DONE = 0, EXIT_DEVIATION = 1, EXIT_ERROR = 2 };
enum { ANY_NUMBER = G_MAXINT };

typedef struct {
    StwContext *context;
    StwOptions *options;
    const char *const *arguments; /* those that are no flags; it ends with NULL */
    const char *output;           /* -o, or NULL */
    bool as_json;                 /* for a command that prints while it runs */
} Invocation;

typedef struct {
    const char *name;      /* as stw_option_info knows it */
    const char *arguments; /* for the usage line: "PROC INPUT..." */
    const char *summary;   /* one line */
    const char *details;   /* for --help; may be NULL */
    const char *example;
    int least, most; /* arguments */
    /* What -o names, when the command requires it. Otherwise -o is the option "output". */
    const char *required_output;
    bool
        shares_sampling; /* under MPI, all ranks sample its arguments, and then the first runs it */
    bool runs_until_stopped; /* so that SIGTERM and SIGHUP end it as Ctrl-C does */
    StwStatus (*run)(const Invocation *invocation, StwResult **result);
    /* Shows the result to a person: not with --json, nor when the result is a document. */
    void (*print)(const json_t *result, const Invocation *invocation);
    /* May be NULL. Prints --json in another form than one object. */
    void (*print_json)(const json_t *result);
    /* May be NULL, for EXIT_DONE. */
    int (*exit_status)(const json_t *result);
} CliCommand;

extern const CliCommand learn_cli, relearn_cli, ask_cli, segment_cli, check_cli, align_cli,
    find_cli, rename_cli, graph_cli, report_cli, train_planner_cli, plan_cli, walk_cli,
    features_cli, convert_cli, eval_steps_cli, eval_plan_cli, eval_walk_cli, demo_cli;
extern const CliCommand watch_cli, edit_cli, guide_cli, describe_cli, curate_cli, annotate_cli,
    cache_cli, level_cli;

/* In the order of --help. */
extern const CliCommand *const cli_commands[];
extern const size_t cli_command_count;
