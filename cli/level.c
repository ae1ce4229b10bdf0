#include "command.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_level(invocation->context, invocation->arguments[0], invocation->arguments[1],
                     invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation G_GNUC_UNUSED) {
    const json_t *levels = json_object_get(result, "levels");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i), *name = json_object_get(level, "name");
        int steps = (int)json_integer_value(json_object_get(level, "steps"));
        printf("%c %-6s %3d step%s\n",
               json_equal(name, json_object_get(result, "level")) ? '*' : ' ',
               json_string_value(name), steps, steps == 1 ? "" : "s");
    }
}

const CliCommand level_cli = {
    .name = "level",
    .arguments = "PROC [coarse|usual|fine]",
    .summary = "Show the levels of detail, or switch to fewer or more steps",
    .details =
        "It joins or halves the steps that there are, and keeps your names, labels and rules. "
        "It retires the planner.",
    .example = "stepwise level procedure fine",
    .least = 1,
    .most = 2,
    .run = run,
    .print = print,
};
