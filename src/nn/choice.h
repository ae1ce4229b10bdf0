/* Scores read as choices: among a row's columns, or between yes and no. */
#pragma once

#include "nn/ops.h"

/* Each row of scores as probabilities. */
Node *nn_softmax(Tape *tape, Node *scores);
/* The entropy of each row's softmax, averaged. */
Node *nn_entropy(Tape *tape, Node *scores);
/* -log sigmoid(score) when the truth is yes, and -log(1 - sigmoid(score)) when not, averaged. */
Node *nn_logistic_loss(Tape *tape, Node *scores, bool truth);
/* The squared gap between each row's chosen column and its target, averaged. */
Node *nn_chosen_error(Tape *tape, Node *values, const int *chosen, const float *targets);

float log_sigmoid(float score);
/* Draws a column for each row of probabilities. */
void draw_choices(Matrix probabilities, Random *random, int *chosen);
