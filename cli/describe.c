#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_describe(invocation->context, invocation->arguments[0], invocation->options, result);
}

static void print_pictures(const json_t *pictures) {
    for (size_t i = 0; i < json_array_size(pictures); i++)
        printf("%s%s@%g", i ? "  " : "", text_at(json_array_get(pictures, i), "recording"),
               number_at(json_array_get(pictures, i), "time"));
    putchar('\n');
}

static void print_suggestion(const json_t *step, int width) {
    const json_t *accepted = json_object_get(step, "accepted");
    printf("%s", text_at(step, "name"));
    if (json_array_size(accepted) == 1)
        printf("  (took the %s)", json_string_value(json_array_get(accepted, 0)));
    else if (accepted)
        printf("  (%s)", json_array_size(accepted) ? "took both" : "kept yours");
    printf("\n%*s%s\n", width, "", text_at(step, "description"));
}

static void print(const json_t *result, const Invocation *invocation G_GNUC_UNUSED) {
    const json_t *steps = json_object_get(result, "steps"), *first = json_array_get(steps, 0);
    int width = widest(steps, "step", 0) + 2;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        print_padded(text_at(step, "step"), width);
        if (json_object_get(step, "name"))
            print_suggestion(step, width);
        else
            print_pictures(json_object_get(step, "pictures"));
    }
    if (json_object_get(first, "name") && !json_object_get(first, "accepted"))
        puts("\nNothing was changed. --accept gives these to the steps that you have not named.");
}

const CliCommand describe_cli = {
    .name = "describe",
    .arguments = "PROC --endpoint URL --model NAME",
    .summary = "Have a vision model of your choice suggest names and descriptions",
    .details =
        "It sends a few pictures of each step to the endpoint, and nowhere else. A key, if the\n"
        "endpoint needs one, comes from STEPWISE_API_KEY. What you wrote is never replaced.",
    .example =
        "stepwise describe truck --endpoint http://localhost:11434/v1 --model gemma3 --accept",
    .least = 1,
    .most = 1,
    .run = run,
    .print = print,
};
