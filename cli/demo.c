#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_demo(invocation->context, invocation->arguments[0], invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation G_GNUC_UNUSED) {
    bool loop = json_is_true(json_object_get(result, "loop"));
    const char *const lines[][2] = {
        {"recordings", "videos to learn from"},
        {"labels", "their true steps"},
        {"new",
         loop ? "four more to check: one correct, and the screws skipped, misplaced or too few"
              : "three more to check: one correct, one with a step skipped, one with it misplaced"},
        {"new_labels", "their true steps"},
        {"start", "a picture to plan from"},
        {"goal", "a picture to plan to"},
    };
    int width = (int)strlen(text_at(result, "new_labels")) + 2;
    printf("Synthetic videos of a toy truck being assembled, in %s:\n",
           loop ? "7 steps, two of them a loop" : "6 steps");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        fputs("  ", stdout);
        print_padded(text_at(result, lines[i][0]), width);
        puts(lines[i][1]);
    }
}

const CliCommand demo_cli = {
    .name = "demo",
    .arguments = "DIR",
    .summary = "Render synthetic videos with known steps, to try the tool on",
    .details =
        "A toy truck is assembled in six steps. The wheels and the cab may swap, painting is\n"
        "optional, and speed, pauses and background vary from take to take.",
    .example = "stepwise demo demo",
    .least = 1,
    .most = 1,
    .run = run,
    .print = print,
};
