/* `eval plan` and `eval walk`. */
#include "command.h"
#include "print.h"

static StwStatus run_plan(const Invocation *invocation, StwResult **result) {
    return stw_eval_plan(invocation->context, invocation->arguments[0], invocation->arguments + 1,
                         invocation->options, result);
}

static StwStatus run_walk(const Invocation *invocation, StwResult **result) {
    return stw_eval_walk(invocation->context, invocation->arguments[0], invocation->arguments + 1,
                         invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation G_GNUC_UNUSED) {
    print_members(result);
}

const CliCommand eval_plan_cli = {
    .name = "eval plan",
    .arguments = "PROC [INPUT...] --labels FILE --horizon T",
    .summary = "Score a planner's plans: success rate, accuracy and mIoU",
    .details =
        "It plans for every T labelled steps in a row, from their two ends. With no INPUT it\n"
        "looks at PROC's own recordings, and where there are none it plans between steps.",
    .example = "stepwise eval plan procedure test --labels test.csv --horizon 3",
    .least = 1,
    .most = ANY_NUMBER,
    .run = run_plan,
    .print = print,
};

const CliCommand eval_walk_cli = {
    .name = "eval walk",
    .arguments = "PROC [INPUT...] --labels FILE --horizon T",
    .summary = "Score a planner's walk-throughs: Hamming and pair accuracy",
    .details =
        "For every T labelled steps in a row, it orders the T - 1 observations between their\n"
        "two ends. With no INPUT it looks at PROC's own recordings.",
    .example = "stepwise eval walk procedure test --labels test.csv --horizon 3",
    .least = 1,
    .most = ANY_NUMBER,
    .run = run_walk,
    .print = print,
};
