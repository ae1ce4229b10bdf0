#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_report(invocation->context, invocation->arguments[0], invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation G_GNUC_UNUSED) {
    if (json_object_get(result, "relinked"))
        printf("Recordings linked: %.0f\n", number_at(result, "relinked"));
    if (json_object_get(result, "previews"))
        printf("Previews: %.0f\n", number_at(result, "previews"));
    printf("Wrote %s\n", text_at(result, "report"));
    if (json_object_get(result, "time_study_file"))
        printf("Wrote %s\n", text_at(result, "time_study_file"));
}

const CliCommand report_cli = {
    .name = "report",
    .arguments = "PROC",
    .summary = "Draw a procedure's report.html again, and link videos that have moved",
    .details = "The page shows segments.csv and the graph in procedure.json as they stand, so run\n"
               "this after editing either.",
    .example = "stepwise report can --recordings /media/archive/can --previews",
    .least = 1,
    .most = 1,
    .run = run,
    .print = print,
};
