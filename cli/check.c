#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_check(invocation->context, invocation->arguments[0], invocation->arguments + 1,
                     invocation->options, result);
}

static size_t count_faulty(const json_t *result) {
    const json_t *recordings = json_object_get(result, "recordings");
    size_t faulty = 0;
    for (size_t i = 0; i < json_array_size(recordings); i++)
        faulty += !json_is_true(json_object_get(json_array_get(recordings, i), "ok"));
    return faulty;
}

/* Each is headed by its kind, unless a heading is given. */
static void print_findings(const json_t *findings, const char *heading) {
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        printf("  %-12s  %s (%.0f%% likely)\n", heading ? heading : text_at(finding, "kind"),
               text_at(finding, "message"), 100 * number_at(finding, "confidence"));
    }
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *recordings = json_object_get(result, "recordings");
    size_t count = json_array_size(recordings);
    for (size_t i = 0; i < count; i++) {
        const json_t *recording = json_array_get(recordings, i);
        const json_t *deviations = json_object_get(recording, "deviations");
        printf("%s:%s\n", text_at(recording, "recording"),
               json_array_size(deviations) ? "" : " ok");
        print_findings(deviations, NULL);
        print_findings(json_object_get(recording, "unsure"), "unsure");
    }
    if (count > 1)
        printf("\n%zu of %zu recordings deviate.\n", count_faulty(result), count);
    if (invocation->output)
        printf("Wrote %s\n", invocation->output);
}

static int exit_status(const json_t *result) {
    return count_faulty(result) ? EXIT_DEVIATION : EXIT_DONE;
}

const CliCommand check_cli = {
    .name = "check",
    .arguments = "PROC INPUT...",
    .summary = "Look for skipped, misplaced and odd steps in new recordings",
    .details = "The rules are the task graph in PROC/procedure.json, which you may edit. The exit\n"
               "status is 1 when a deviation is stated. What is only unsure does not change it.",
    .example = "stepwise check procedure new/take-7.mp4 -o check.html",
    .least = 2,
    .most = ANY_NUMBER,
    .run = run,
    .print = print,
    .exit_status = exit_status,
};
