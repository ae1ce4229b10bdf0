/* Fits a procedure's step model once more, and prints each guess with the cues of its confidence:
 * a JSON array a line, of recording, start, end, step and the cues. See bench/calibrate.py. */
#include "procedure/step_model.h"

#include <stdio.h>

static void print_guesses(void *data, int index, const Decoding *decoding) {
    const Procedure *procedure = data;
    const Recording *recording = recordings_at(procedure->recordings, index);
    for (guint i = 0; i < decoding->guesses->len; i++) {
        const Guess *guess = &g_array_index(decoding->guesses, Guess, i);
        const RowSpan *spans = decoding->cells.spans;
        int step = decoding->posterior.labels[guess->first];
        if (step == task_graph_size(procedure->graph))
            continue;
        g_autoptr(json_t) line = json_pack("[sffs]", recording->name,
                                           recording_time(recording, spans[guess->first].first),
                                           recording_time(recording, spans[guess->end - 1].end),
                                           task_graph_step(procedure->graph, step)->name);
        for (int cue = 0; cue < CUES; cue++)
            json_array_append_new(line, json_real(guess->cues[cue]));
        json_dumpf(line, stdout, 0);
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    g_autoptr(GError) error = NULL;
    g_autoptr(Procedure) procedure = procedure_open(argv[1], PROCEDURE_READ, &error);
    g_auto(StepModel) model = {0};
    FitProblem problem = {.effort = FIT_IN_FULL, &(Job){0}, print_guesses, procedure};
    if (procedure && procedure_fit_step_model(procedure, &model, problem, &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
