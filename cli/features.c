#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_features(invocation->context, invocation->arguments, invocation->output,
                        invocation->options, result);
}

static void print(const json_t *result, const Invocation *invocation) {
    const json_t *recordings = json_object_get(result, "recordings");
    size_t count = json_array_size(recordings);
    double rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += number_at(json_array_get(recordings, i), "rows");
    printf("Wrote %zu table%s to %s: %.0f rows of %.0f columns, %g a second\n", count,
           count == 1 ? "" : "s", invocation->output, rows, number_at(result, "columns"),
           number_at(result, "rate"));
}

const CliCommand features_cli = {
    .name = "features",
    .arguments = "INPUT... -o DIR",
    .summary = "Write recordings' features, or their embeddings, as .npy files",
    .details = "Each recording becomes DIR/NAME.npy, with a row for each sample. NAME.npy.json\n"
               "holds its rate and recipe, so `stepwise learn DIR` needs no --rate.",
    .example = "stepwise features recordings -o features --fps 4",
    .least = 1,
    .most = ANY_NUMBER,
    .required_output = "DIR",
    .shares_sampling = true,
    .run = run,
    .print = print,
};
