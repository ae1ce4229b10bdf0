#include "command.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_graph(invocation->context, invocation->arguments[0], invocation->options, result);
}

static void print(const json_t *result G_GNUC_UNUSED, const Invocation *invocation) {
    printf("Wrote the graph to %s\n", invocation->output ? invocation->output : "the output");
}

const CliCommand graph_cli = {
    .name = "graph",
    .arguments = "PROC|LABELS",
    .summary = "Show which steps must come before which",
    .details =
        "A procedure's graph is shown as it stands, with your edits. From labels, it is learned.",
    .example = "stepwise graph procedure --format dot | dot -Tsvg -o graph.svg",
    .least = 1,
    .most = 1,
    .run = run,
    .print = print,
};
