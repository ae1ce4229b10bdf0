#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_plan(invocation->context, invocation->arguments[0], invocation->options, result);
}

static void print_steps(const json_t *steps) {
    if (json_array_size(steps) == 0)
        fputs("nothing", stdout);
    for (size_t t = 0; t < json_array_size(steps); t++)
        printf("%s%s", t ? " -> " : "", json_string_value(json_array_get(steps, t)));
    putchar('\n');
}

static void print_line(const json_t *plan) {
    printf("%5.1f%%  ", 100 * number_at(plan, "probability"));
    print_steps(json_object_get(plan, "steps"));
}

static void print_left(const json_t *left) {
    for (size_t i = 0; i < json_array_size(left); i++) {
        const json_t *step = json_array_get(left, i);
        printf("%s  %4.0f%%  %s\n", i ? "" : "\nEach step's chance of being still to come:\n\n",
               100 * number_at(step, "probability"), text_at(step, "step"));
    }
}

static void print_best(const json_t *plan) {
    const json_t *steps = json_object_get(plan, "steps");
    json_t *rows = json_array();
    for (size_t t = 0; t < json_array_size(steps); t++)
        json_array_append_new(rows, json_pack("{sO}", "step", json_array_get(steps, t)));
    int width = widest(rows, "step", 0);
    if (json_is_string(json_object_get(plan, "task")))
        printf("The task is %s.\n", text_at(plan, "task"));
    printf(json_array_size(steps) ? "The plan, with probability %.1f%%:\n\n"
                                  : "Nothing is left to do, with probability %.1f%%.\n",
           100 * number_at(plan, "probability"));
    for (size_t t = 0; t < json_array_size(steps); t++) {
        const json_t *example = json_array_get(json_object_get(plan, "examples"), t);
        printf("  %2zu  ", t + 1);
        print_padded(text_at(json_array_get(rows, t), "step"), width);
        if (json_is_object(example))
            printf("  as in %s, %s to %s", text_at(example, "recording"),
                   clock_text(number_at(example, "start")).text,
                   clock_text(number_at(example, "end")).text);
        putchar('\n');
    }
    json_decref(rows);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *queries = json_object_get(result, "queries");
    const json_t *plans = json_object_get(result, "plans");
    for (size_t i = 0; i < json_array_size(queries); i++)
        print_line(json_array_get(json_object_get(json_array_get(queries, i), "plans"), 0));
    if (json_object_get(result, "done")) {
        fputs("So far: ", stdout);
        print_steps(json_object_get(result, "done"));
    }
    if (plans)
        print_best(json_array_get(plans, 0));
    for (size_t i = 1; i < json_array_size(plans); i++) {
        printf(i == 1 ? "\nAlternatives:\n\n  " : "  ");
        print_line(json_array_get(plans, i));
    }
    print_left(json_object_get(result, "left"));
    if (invocation->output)
        printf("\nWrote %s\n", invocation->output);
}

static void print_object(const json_t *object) {
    json_dumpf(object, stdout, JSON_REAL_PRECISION(12));
    putchar('\n');
}

static void print_json(const json_t *result) {
    const json_t *queries = json_object_get(result, "queries");
    if (!queries)
        print_object(result);
    for (size_t i = 0; i < json_array_size(queries); i++)
        print_object(json_array_get(queries, i));
}

const CliCommand plan_cli = {
    .name = "plan",
    .arguments = "PROC --start OBSERVATION --goal OBSERVATION",
    .summary = "Give the steps that lead from a start to a goal",
    .details =
        "An OBSERVATION is a picture, a short recording, or RECORDING@SECONDS. A plan includes\n"
        "the step that is due at the start and the one that the goal ends. With --queries,\n"
        "each row gets one line. --so-far RECORDING plans what is left to do after it.",
    .example = "stepwise plan procedure --start first.jpg --goal last.jpg -o plan.html",
    .least = 1,
    .most = 1,
    .run = run,
    .print = print,
    .print_json = print_json,
};
