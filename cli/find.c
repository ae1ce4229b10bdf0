#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_find(invocation->context, invocation->arguments[0], invocation->arguments[1],
                    invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *matches = json_object_get(result, "matches");
    int width = widest(matches, "recording", 9);
    printf("%-*s  %9s  %5s  %s\n", width, "recording", "time", "score", "step");
    for (size_t i = 0; i < json_array_size(matches); i++) {
        const json_t *match = json_array_get(matches, i);
        print_padded(text_at(match, "recording"), width);
        printf("  %9s  %5.2f  %s\n", clock_text(number_at(match, "time")).text,
               number_at(match, "score"), text_at(match, "step"));
    }
    if (invocation->output)
        printf("\nWrote %s\n", invocation->output);
}

const CliCommand find_cli = {
    .name = "find",
    .arguments = "PROC OBSERVATION",
    .summary = "Find the matching moment in each of a procedure's recordings",
    .details = "An OBSERVATION is a picture, a short recording, or RECORDING@SECONDS.",
    .example = "stepwise find procedure photo.jpg --top 8 -o matches.jpg",
    .least = 2,
    .most = 2,
    .run = run,
    .print = print,
};
