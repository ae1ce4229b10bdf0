#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_guide(invocation->context, invocation->arguments[0], invocation->output,
                     invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation G_GNUC_UNUSED) {
    printf("Wrote %s\n", text_at(result, "guide"));
}

const CliCommand guide_cli = {
    .name = "guide",
    .arguments = "PROC -o FILE",
    .summary = "Write work instructions, as .html, .md or .docx",
    .details =
        "Each step has its name, description, picture, usual time and what must come before\n"
        "it. Write the descriptions, and choose other pictures, with `stepwise edit`.",
    .example = "stepwise guide truck -o truck.docx --title \"Assembling the truck\"",
    .least = 1,
    .most = 1,
    .required_output = "FILE",
    .run = run,
    .print = print,
};
