#include "command.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    const char *const *arguments = invocation->arguments;
    return stw_rename(invocation->context, arguments[0], arguments[1], arguments[2],
                      invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    bool merged = json_is_true(json_object_get(result, "merged"));
    printf("%s '%s' %s '%s'\n", merged ? "Merged" : "Renamed", invocation->arguments[1],
           merged ? "into" : "to", invocation->arguments[2]);
}

const CliCommand rename_cli = {
    .name = "rename",
    .arguments = "PROC OLD NEW",
    .summary = "Name a step everywhere, or merge two steps",
    .details = "Onto another step's name, it merges the two. Onto 'background', it drops the step.",
    .example = "stepwise rename procedure step-2 \"fit wheel\"",
    .least = 3,
    .most = 3,
    .run = run,
    .print = print,
};
