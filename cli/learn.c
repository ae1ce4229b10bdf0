#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_learn(invocation->context, invocation->arguments, invocation->output,
                     invocation->options, result);
}

static void print_step(const json_t *step, int width, int recordings) {
    const json_t *time = json_object_get(step, "time");
    g_autofree char *middle =
        g_strdup_printf("%s to %s", duration_text(number_at(time, "low_quartile")).text,
                        duration_text(number_at(time, "high_quartile")).text);
    printf("  ");
    print_padded(text_at(step, "name"), width);
    printf("  %11s  %-26s  %.0f of %d%s%s\n", duration_text(number_at(time, "median")).text, middle,
           number_at(time, "count"), recordings,
           json_is_true(json_object_get(step, "optional")) ? ", optional" : "",
           json_is_true(json_object_get(step, "repeats")) ? ", repeats" : "");
}

static void print_loop(const json_t *loop) {
    const json_t *names = json_object_get(loop, "steps"), *counts = json_object_get(loop, "counts");
    double least = json_number_value(json_array_get(counts, 0));
    double most = json_number_value(json_array_get(counts, 1));
    printf("\nA loop, done %.0f", least);
    if (most > least)
        printf(" to %.0f", most);
    printf(" time%s: ", most == 1 ? "" : "s");
    for (size_t i = 0; i < json_array_size(names); i++) {
        printf("%s", i ? ", " : "");
        print_padded(json_string_value(json_array_get(names, i)), 0);
    }
    printf("\n");
}

static void print_training(const json_t *training) {
    const json_t *losses = json_object_get(training, "losses");
    printf("Over %.0f pairs the embedding's loss went from %.2f to %.2f",
           number_at(training, "pairs"), json_number_value(json_array_get(losses, 0)),
           json_number_value(json_array_get(losses, json_array_size(losses) - 1)));
    if (json_is_number(json_object_get(training, "alignment")))
        printf(", and the alignment of held-out\nrecordings from %.2f to %.2f (Kendall's tau)",
               number_at(training, "alignment_before"), number_at(training, "alignment"));
    printf(".\n");
}

static void print_learned(const json_t *result, const char *procedure) {
    const json_t *steps = json_object_get(result, "steps"),
                 *quality = json_object_get(result, "quality");
    int width = widest(steps, "name", 4), recordings = (int)number_at(result, "recordings");
    printf("%zu step%s in %d recordings, in their usual order:\n\n", json_array_size(steps),
           json_array_size(steps) == 1 ? "" : "s", recordings);
    printf("  %-*s  %11s  %-26s  %s\n", width, "step", "median", "middle half", "recordings");
    for (size_t i = 0; i < json_array_size(steps); i++)
        print_step(json_array_get(steps, i), width, recordings);
    const json_t *loops = json_object_get(result, "loops");
    for (size_t i = 0; i < json_array_size(loops); i++)
        print_loop(json_array_get(loops, i));
    printf("\nHeld out and judged one by one, %.0f%% of moments get the same step (chance: "
           "%.0f%%).\n",
           100 * number_at(quality, "accuracy"), 100 * number_at(quality, "chance"));
    const json_t *training = json_object_get(quality, "training");
    if (json_array_size(json_object_get(training, "losses")))
        print_training(training);
    g_autofree char *report = g_build_filename(procedure, "report.html", NULL);
    printf("Report: %s\n", report);
}

static void print(const json_t *result, const Invocation *invocation) {
    print_learned(result, invocation->output);
}

const CliCommand learn_cli = {
    .name = "learn",
    .arguments = "INPUT... -o PROC",
    .summary = "Find the steps that recordings share, and their order",
    .details =
        "An INPUT is a video, a folder of pictures, a feature table, a folder of those, or a\n"
        "CSV list with the columns recording,file. PROC becomes a folder with segments.csv,\n"
        "procedure.json and report.html. Learning into it again keeps what you edited there.",
    .example = "stepwise learn recordings -o procedure --steps 4",
    .least = 1,
    .most = ANY_NUMBER,
    .required_output = "PROC",
    .shares_sampling = true,
    .run = run,
    .print = print,
};

static StwStatus run_again(const Invocation *invocation, StwResult **result) {
    return stw_relearn(invocation->context, invocation->arguments[0], invocation->arguments + 1,
                       invocation->options, result);
}

static void print_again(const json_t *result, const Invocation *invocation) {
    print_learned(result, invocation->arguments[0]);
}

const CliCommand relearn_cli = {
    .name = "relearn",
    .arguments = "PROC [INPUT...]",
    .summary = "Take in your corrections, further labels or further recordings",
    .details = "It uses PROC's own settings, recordings and labels, and reads no video again.\n"
               "Steps keep their ids, names and rules.",
    .example = "stepwise relearn procedure --labels answers.csv",
    .least = 1,
    .most = ANY_NUMBER,
    .run = run_again,
    .print = print_again,
};
