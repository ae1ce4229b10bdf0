#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_walk(invocation->context, invocation->arguments[0], invocation->arguments + 1,
                    invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *order = json_object_get(result, "order");
    printf("start  %s\n", text_at(result, "start"));
    for (size_t i = 0; i < json_array_size(order); i++)
        printf("%5zu  %s\n", i + 1, json_string_value(json_array_get(order, i)));
    printf(" goal  %s\n", text_at(result, "goal"));
    if (invocation->output)
        printf("\nWrote %s\n", invocation->output);
}

const CliCommand walk_cli = {
    .name = "walk",
    .arguments = "PROC --start OBSERVATION --goal OBSERVATION [OBSERVATION...]",
    .summary = "Put observations in order between a start and a goal",
    .details =
        "An OBSERVATION is a picture, a short recording, or RECORDING@SECONDS. Given none to\n"
        "order, it plans, and retrieves one for each further step from PROC's recordings.",
    .example = "stepwise walk procedure --start first.jpg --goal last.jpg c.jpg a.jpg -o walk.html",
    .least = 1,
    .most = ANY_NUMBER,
    .run = run,
    .print = print,
};
