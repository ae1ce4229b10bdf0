#include "command.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    const char *const *arguments = invocation->arguments;
    return stw_align(invocation->context, arguments[0], arguments[1], arguments[2],
                     invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *pairs = json_object_get(result, "pairs");
    size_t matched = 0;
    for (size_t i = 0; i < json_array_size(pairs); i++)
        matched += json_is_number(json_array_get(json_array_get(pairs, i), 1));
    printf("%zu of %zu moments have a partner. Wrote %s\n", matched, json_array_size(pairs),
           invocation->output ? invocation->output : "the output");
}

const CliCommand align_cli = {
    .name = "align",
    .arguments = "PROC A B",
    .summary = "Map each moment of one recording to another",
    .details = "A and B are files, or names of the procedure's own recordings. A moment of A that\n"
               "B lacks gets no partner.",
    .example = "stepwise align procedure expert.mp4 novice.mp4 -o in-step.mp4",
    .least = 3,
    .most = 3,
    .run = run,
    .print = print,
};
