#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_ask(invocation->context, invocation->arguments[0], invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *questions = json_object_get(result, "questions");
    if (json_array_size(questions) == 0) {
        puts("Nothing to ask: your word covers every recording.");
        return;
    }
    int width = widest(questions, "recording", 9);
    printf("Which step is under way here?\n\n%-*s  %9s  %s\n", width, "recording", "time", "guess");
    for (size_t i = 0; i < json_array_size(questions); i++) {
        const json_t *question = json_array_get(questions, i);
        print_padded(text_at(question, "recording"), width);
        printf("  %9s  %s\n", clock_text(number_at(question, "time")).text,
               text_at(question, "guess"));
    }
    printf("\nAbout %.0f%% of the time in steps should be right now.\n",
           100 * number_at(result, "expected_right"));
    if (invocation->output)
        printf("Wrote %s\n", invocation->output);
    printf("Give the answers as recording,time,step to `stepwise relearn %s --labels FILE`.\n",
           invocation->arguments[0]);
}

const CliCommand ask_cli = {
    .name = "ask",
    .arguments = "PROC",
    .summary = "List the moments whose steps it would help most to be told",
    .example = "stepwise ask procedure --top 20 -o answers.csv",
    .least = 1,
    .most = 1,
    .run = run,
    .print = print,
};
