/* A recording's steps, as the rules see them. */
#pragma once

#include "model/decode.h"

/* One go at a step. It may hold pauses. */
typedef struct {
    int step;
    int first, end; /* rows */
    float confidence;
} Visit;

/* With less weight on the usual order than `segment` gives it, so that a missing step is not made
 * up. */
static inline Inference check_inference(void) {
    Inference inference = usual_inference();
    inference.order_weight /= 2;
    return inference;
}

/* Of Visit. */
GArray *visits_of_labelling(const Labelling *labelling);

/* The same for a recording, as the model decodes it. */
GArray *visits_decode(const StepModel *model, Matrix features, Inference inference, GError **error);
