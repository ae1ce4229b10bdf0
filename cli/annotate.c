#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_annotate(invocation->context, invocation->arguments[0], invocation->arguments[1],
                        invocation->output, invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    printf("Wrote %.0f episodes to %s, for LeRobot to load as %s\n", number_at(result, "episodes"),
           invocation->output, text_at(result, "repo_id"));
}

const CliCommand annotate_cli = {
    .name = "annotate",
    .arguments = "PROC DATASET -o DIR",
    .summary = "Copy a LeRobot data set, with subtasks, stages and progress",
    .details =
        "The data set has format 3, and is left as it is. Its videos are linked, not copied.",
    .example = "stepwise annotate procedure lab/cans -o lab/cans-steps",
    .least = 2,
    .most = 2,
    .required_output = "DIR",
    .run = run,
    .print = print,
};
