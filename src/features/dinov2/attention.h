/* Attention with several heads, a few queries at a time so that the scores stay in the cache. */
#pragma once

#include "math/quantised.h"

/* The working memory. */
typedef struct {
    Arithmetic arithmetic;     /* of 16 bits */
    int head;                  /* its width */
    WholeRows rows;            /* queries, then their weights */
    WholeColumns keys, values; /* of one head */
    Matrix scores;
} Attention;

bool attention_alloc(Attention *attention, Arithmetic arithmetic, int tokens, int head,
                     Arena *arena, GError **error);

/* A row of either matrix is a token's query, key and value, each as wide as `out`. */
typedef struct {
    Matrix asking, answering;
    const float *size; /* an answering token draws the attention of this many */
} AttentionInput;

/* out = softmax(q k') v for each head, with the softmax in powers of two. */
void attention_apply(Attention *attention, AttentionInput input, Matrix out);
