/* Reverse-mode differentiation. Each operation (nn/ops.h) records a node on a tape:
 *
 *     tape_reset(tape);
 *     Node *scores = mlp_apply(tape, &mlp, tape_constant(tape, batch), NULL);
 *     if (!tape_backward(tape, nn_cross_entropy(tape, scores, classes), error))
 *         return false;
 *     adam_step(adam, tape_gradient(tape));
 *
 * Nodes live in an arena that is reused after a reset. When memory runs out an operation returns
 * NULL, as does any that is given NULL, and tape_backward or tape_check reports it. A tape belongs
 * to one thread at a time; several tapes may share parameters. */
#pragma once

#include "nn/parameters.h"

typedef struct Tape Tape;
typedef struct Node Node;

/* Adds the node's share to the grad of each input that has one. */
typedef void (*Backward)(const Node *node);

enum { NODE_INPUTS = 3 };

struct Node {
    Matrix value;
    Matrix grad; /* its data is NULL when the value depends on nothing that is trained */
    Node *in[NODE_INPUTS];
    void *saved; /* what the forward function leaves for the backward one */
    Backward backward;
    Node *previous;
};

/* Only the trained set gets gradients, and it must be fully declared. Parameters of other sets
 * are constants on this tape, so NULL makes a tape for inference. */
Tape *tape_new(const Parameters *trained);
void tape_free(Tape *tape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tape, tape_free)

/* Forgets the nodes. The gradient stays. */
void tape_reset(Tape *tape);
/* Fails if memory has run out. After it, every node made so far can be read. */
bool tape_check(const Tape *tape, GError **error);
/* Adds the gradient of a 1 x 1 loss to the tape's. Once for each reset. */
bool tape_backward(Tape *tape, Node *loss, GError **error);
/* Laid out like the trained set's values; there once tape_backward has succeeded. */
float *tape_gradient(const Tape *tape);

/* A view of the matrix, which must outlive the node. */
Node *tape_constant(Tape *tape, Matrix value);
/* A constant for the caller to fill. */
Node *tape_input(Tape *tape, int rows, int cols);
Node *tape_parameter(Tape *tape, Parameter parameter);

/* For new operations: a node whose value the caller must fill. Inputs that the operation does
 * not have are NULL. `saved` gets saved_bytes of memory. See nn/ops.c for examples. */
Node *tape_record(Tape *tape, int rows, int cols, Backward backward, size_t saved_bytes, Node *a,
                  Node *b, Node *c);
/* Memory that lasts until the next reset, and is not zeroed. NULL when there is none. */
void *tape_alloc(Tape *tape, size_t bytes);
Matrix tape_matrix(Tape *tape, int rows, int cols);
