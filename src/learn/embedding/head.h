/* embedded = unit length of (x P), where x is whitened and the columns of P stay orthonormal. So
 * the embedding keeps its variance in every direction, and cannot collapse into a clock. With
 * hidden layers, x + MLP([x, x's context row]) takes x's place; the MLP starts at zero. With a
 * grid, the result of attention over its cells is appended to x, with the same variance. */
#pragma once

#include "learn/embedding/input.h"
#include "nn/layers.h"

extern const Setting head_settings[];

typedef struct {
    Parameters *parameters;
    Mlp mlp;              /* may have no layers */
    Parameter projection; /* P; has no set in a head of format 1 */
    int columns;          /* of the embedding */
    Grid grid;
    Parameter attention;
} Head;

/* Then initialise it, or load its parameters. `stored` is NULL, or where they will come from. */
Head head_declare(int columns, Grid grid, const Settings *settings, const Tensors *stored);
/* It starts as the leading columns of x. */
bool head_initialise(Head *head, Random *random, GError **error);
void head_clear(Head *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Head, head_clear)

/* Before a step, takes from the gradient what would stretch or join P's columns. That part, the
 * constraint's Lagrange multipliers, is added to `strain`, which is columns x columns. */
bool head_constrain_gradient(const Head *head, float *gradient, Matrix strain, GError **error);
/* After the step, makes them orthonormal again. */
void head_constrain(const Head *head);
/* After training, weighs each direction by how much the loss would have gained by stretching it. */
bool head_weigh_columns(const Head *head, Matrix strain, GError **error);

/* Rows for the head, and the context row and any cells of each. */
typedef struct {
    Node *rows, *context, *cells;
} HeadBatch;

/* All nodes are NULL when the tape is out of memory. */
HeadBatch head_batch_new(Tape *tape, int rows, const HeadInput *like);
void head_batch_set(HeadBatch batch, int at, const HeadInput *input, int row);

/* random drives dropout in training, and is otherwise NULL. */
Node *head_apply(Tape *tape, const Head *head, HeadBatch batch, Random *random);
/* Allocates the embedding of every row. */
bool head_embed(const Head *head, const HeadInput *input, Matrix *embedded, GError **error);
