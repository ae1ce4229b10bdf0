/* What the head is given: each recording centred, its rows brought to one length, projected on the
 * main axes and smoothed over time. */
#pragma once

#include "learn/embedding.h"

extern const Setting head_input_settings[];

/* Adds the tensors "embedding.axes" and "embedding.step_rows". */
bool head_input_fit(const EmbeddingProblem *problem, Tensors *model, GError **error);

typedef struct {
    Matrix rows;
    int context; /* how many rows before a row its context lies */
} HeadInput;

/* Allocates input->rows. */
bool head_input_prepare(const Tensors *model, const Settings *settings, Matrix features,
                        HeadInput *input, GError **error);
