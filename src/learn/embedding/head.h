/* embedded = unit length of (x + MLP([x, x's context row])). The MLP starts at zero, so training
 * starts from the features as they are. */
#pragma once

#include "learn/embedding/input.h"
#include "nn/layers.h"

extern const Setting head_settings[];

typedef struct {
    Parameters *parameters;
    Mlp mlp;
} Head;

/* Then initialise it, or load its parameters. */
Head head_declare(int columns, const Settings *settings);
bool head_initialise(Head *head, Random *random, GError **error);
void head_clear(Head *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Head, head_clear)

/* Rows for the head, and the context row of each. */
typedef struct {
    Node *rows, *context;
} HeadBatch;

/* Both nodes are NULL when the tape is out of memory. */
HeadBatch head_batch_new(Tape *tape, int rows, int columns);
void head_batch_set(HeadBatch batch, int at, const HeadInput *input, int row);

/* random drives dropout in training, and is otherwise NULL. */
Node *head_apply(Tape *tape, const Head *head, HeadBatch batch, Random *random);
