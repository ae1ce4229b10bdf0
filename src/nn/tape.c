#include "nn/tape.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, LEAST_BLOCK = 1 << 20 };

typedef struct Block {
    struct Block *next;
    size_t size, used;
    _Alignas(CACHE_LINE) char bytes[];
} Block;

struct Tape {
    const Parameters *trained;
    float *gradient;
    Block *blocks;
    Node *last;
    bool out_of_memory;
};

Tape *tape_new(const Parameters *trained) {
    Tape *tape = g_new0(Tape, 1);
    tape->trained = trained;
    if (trained) {
        tape->gradient = alloc_new(float, trained->size, NULL);
        tape->out_of_memory = !tape->gradient;
    }
    return tape;
}

void tape_free(Tape *tape) {
    if (!tape)
        return;
    while (tape->blocks) {
        Block *block = tape->blocks;
        tape->blocks = block->next;
        free(block);
    }
    g_free(tape->gradient);
    g_free(tape);
}

void tape_reset(Tape *tape) {
    for (Block *block = tape->blocks; block; block = block->next)
        block->used = 0;
    tape->last = NULL;
}

static Block *block_new(size_t bytes) {
    size_t size = MAX(bytes, LEAST_BLOCK);
    Block *block = aligned_alloc(CACHE_LINE, sizeof(Block) + size);
    if (block)
        *block = (Block){.size = size};
    return block;
}

void *tape_alloc(Tape *tape, size_t bytes) {
    tape->out_of_memory |= bytes > G_MAXSSIZE;
    if (tape->out_of_memory)
        return NULL;
    bytes = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    Block **place = &tape->blocks;
    while (*place && (*place)->size - (*place)->used < bytes)
        place = &(*place)->next;
    if (!*place)
        *place = block_new(bytes);
    Block *block = *place;
    if (!block) {
        tape->out_of_memory = true;
        return NULL;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

Matrix tape_matrix(Tape *tape, int rows, int cols) {
    return (Matrix){rows, cols, tape_alloc(tape, (size_t)rows * (size_t)cols * sizeof(float))};
}

Node *tape_constant(Tape *tape, Matrix value) {
    Node *node = tape_alloc(tape, sizeof *node);
    if (node)
        *node = (Node){.value = value};
    return node;
}

Node *tape_input(Tape *tape, int rows, int cols) {
    return tape_constant(tape, tape_matrix(tape, rows, cols));
}

Node *tape_parameter(Tape *tape, Parameter parameter) {
    Node *node = tape_constant(tape, parameter_value(parameter));
    if (node && parameter.set == tape->trained)
        node->grad = (Matrix){parameter.rows, parameter.cols, tape->gradient + parameter.offset};
    return node;
}

static bool has_grad(const Node *node) {
    return node && node->grad.data;
}

Node *tape_record(Tape *tape, int rows, int cols, Backward backward, size_t saved_bytes, Node *a,
                  Node *b, Node *c) {
    Node made = {.value = tape_matrix(tape, rows, cols),
                 .in = {a, b, c},
                 .saved = tape_alloc(tape, saved_bytes),
                 .backward = backward,
                 .previous = tape->last};
    if (has_grad(a) || has_grad(b) || has_grad(c))
        made.grad = tape_matrix(tape, rows, cols);
    Node *node = tape_alloc(tape, sizeof *node);
    if (!node)
        return NULL;
    *node = made;
    if (has_grad(node)) {
        memset(node->grad.data, 0, matrix_size(node->grad) * sizeof(float));
        tape->last = node;
    }
    return node;
}

bool tape_check(const Tape *tape, GError **error) {
    return !tape->out_of_memory ||
           fail(error, ERROR_MEMORY,
                "not enough memory for the network; give it smaller layers or batches");
}

bool tape_backward(Tape *tape, Node *loss, GError **error) {
    if (!tape_check(tape, error))
        return false;
    if (!has_grad(loss))
        return true;
    loss->grad.data[0] += 1;
    for (const Node *node = tape->last; node; node = node->previous)
        node->backward(node);
    return true;
}

float *tape_gradient(const Tape *tape) {
    return tape->gradient;
}
