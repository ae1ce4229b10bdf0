#include "command.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_convert(invocation->context, invocation->arguments[0], invocation->output,
                       invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    size_t count = json_array_size(json_object_get(result, "segments"));
    printf("Wrote %zu segment%s to %s\n", count, count == 1 ? "" : "s", invocation->output);
}

const CliCommand convert_cli = {
    .name = "convert",
    .arguments = "IN -o OUT",
    .summary = "Write segments or labels in another format",
    .details =
        "IN is a labels file, a folder of them, or a procedure. In the formats vtt, elan,\n"
        "mstcn, egoprocel and crosstask a file holds one recording, so for several, OUT is a\n"
        "folder and --format names the format.",
    .example = "stepwise convert procedure -o subtitles --format vtt",
    .least = 1,
    .most = 1,
    .required_output = "OUT",
    .run = run,
    .print = print,
};
