/* What the head is given: each recording centred, its rows brought to one length, smoothed over
 * time, and whitened along the main axes. */
#pragma once

#include "learn/embedding.h"
#include "learn/embedding/attention.h"

extern const Setting head_input_settings[];

/* Adds the tensors "embedding.axes" and "embedding.step_rows". */
bool head_input_fit(const EmbeddingProblem *problem, Tensors *model, GError **error);

typedef struct {
    Matrix rows;
    int context; /* how many rows before a row its context lies */
    Grid grid;
    Matrix cells; /* with a grid: its cells, centred and smoothed likewise */
} HeadInput;

void head_input_clear(HeadInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeadInput, head_input_clear)

bool head_input_prepare(const Tensors *model, const Settings *settings, Matrix features,
                        HeadInput *input, GError **error);

/* Whitening leaves the faint columns faint, and a head could collapse by choosing those. This is
 * the deviation of the noise that makes up each column's variance in training. */
float *head_input_noise_new(const HeadInput *inputs, int count);
