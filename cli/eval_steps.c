#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_eval_steps(invocation->context, invocation->arguments[0], invocation->arguments[1],
                          invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    print_members(result);
    const json_t *steps = json_object_get(result, "steps");
    int width = widest(steps, "name", 9), other = widest(steps, "predicted", 9);
    if (steps)
        printf("\n%-*s  %-*s  %5s\n", width, "true step", other, "predicted", "IoU");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const char *predicted = text_at(step, "predicted");
        print_padded(text_at(step, "name"), width + 2);
        print_padded(*predicted ? predicted : "-", other);
        printf("  %5.1f\n", number_at(step, "iou"));
    }
    if (invocation->output)
        printf("\nWrote %s\n", invocation->output);
}

const CliCommand eval_steps_cli = {
    .name = "eval steps",
    .arguments = "PREDICTED TRUE",
    .summary = "Score segments against true labels",
    .details = "Each is a labels file in any format that `convert` reads, or a procedure. Scores "
               "are in\nper cent.",
    .example = "stepwise eval steps procedure labels.csv -o compare.html",
    .least = 2,
    .most = 2,
    .run = run,
    .print = print,
};
