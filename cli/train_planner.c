#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_train_planner(invocation->context, invocation->arguments[0],
                             invocation->arguments + 1, invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    printf("Trained the planner '%s' on %.0f segments of %zu steps in %.0f recordings.\n",
           text_at(result, "planner"), number_at(result, "segments"),
           json_array_size(json_object_get(result, "steps")), number_at(result, "recordings"));
    printf("Next: stepwise plan %s %s\n", invocation->arguments[0],
           json_is_true(json_object_get(result, "observations"))
               ? "--start OBSERVATION --goal OBSERVATION"
               : "--from-step STEP --to-step STEP");
}

const CliCommand train_planner_cli = {
    .name = "train-planner",
    .arguments = "PROC [INPUT...]",
    .summary = "Learn which steps lead from a start to a goal",
    .details = "It trains on the segments of PROC. Given --labels, it trains on those, and makes\n"
               "PROC if that is not there: from the recordings and the labels, or from the labels\n"
               "alone, which is enough to plan between named steps.",
    .example = "stepwise train-planner procedure",
    .least = 1,
    .most = ANY_NUMBER,
    .run = run,
    .print = print,
};
