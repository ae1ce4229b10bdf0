#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_curate(invocation->context, invocation->arguments[0], invocation->arguments + 1,
                      invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *recordings = json_object_get(result, "recordings");
    int width = widest(recordings, "recording", 0);
    size_t kept = 0;
    for (size_t i = 0; i < json_array_size(recordings); i++) {
        const json_t *recording = json_array_get(recordings, i);
        const json_t *reasons = json_object_get(recording, "reasons");
        kept += json_is_true(json_object_get(recording, "keep"));
        print_padded(text_at(recording, "recording"), width);
        printf("  %.2f  %s\n", number_at(recording, "score"),
               json_array_size(reasons) ? json_string_value(json_array_get(reasons, 0)) : "keep");
        for (size_t r = 1; r < json_array_size(reasons); r++)
            printf("%*s%s\n", width + 8, "", json_string_value(json_array_get(reasons, r)));
    }
    printf("\nKeep %zu of %zu.\n", kept, json_array_size(recordings));
    if (invocation->output)
        printf("Wrote %s\n", invocation->output);
}

const CliCommand curate_cli = {
    .name = "curate",
    .arguments = "PROC [INPUT...]",
    .summary = "Rank recordings from worst to best, and say what is wrong with them",
    .details = "Without inputs it ranks the procedure's own. Those without a reason are kept.",
    .example = "stepwise curate procedure lab/cans -o keep.json",
    .least = 1,
    .most = ANY_NUMBER,
    .run = run,
    .print = print,
};
