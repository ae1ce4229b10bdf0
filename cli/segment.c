#include "command.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_segment(invocation->context, invocation->arguments[0], invocation->arguments + 1,
                       invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *frames = json_object_get(result, "frame_count");
    size_t count = frames ? (size_t)json_integer_value(frames)
                          : json_array_size(json_object_get(result, "segments"));
    printf("Wrote %zu %s%s to %s\n", count, frames ? "frame" : "segment", count == 1 ? "" : "s",
           invocation->output ? invocation->output : "the output");
}

const CliCommand segment_cli = {
    .name = "segment",
    .arguments = "PROC INPUT...",
    .summary = "Cut new recordings into a procedure's steps",
    .example = "stepwise segment procedure new/take-7.mp4 -o take-7.vtt",
    .least = 2,
    .most = ANY_NUMBER,
    .run = run,
    .print = print,
};
