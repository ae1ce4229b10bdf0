/* A frame's tokens: the class token, then one for each patch or for several that were merged. */
#pragma once

#include "math/quantised.h"

typedef struct {
    Matrix values;
    float *size; /* how many patches each token stands for */
    int patches;
    int *of_patch; /* each patch's token */
} Tokens;

bool tokens_alloc(Tokens *tokens, int patches, int width, Arena *arena, GError **error);
/* Gives each patch a token of its own. */
void tokens_reset(Tokens *tokens);

/* The working memory for merging. */
typedef struct {
    Arithmetic arithmetic;
    WholeRows rows;
    WholeColumns columns;
    Matrix costs;
    float *line;
    int *partner, *joined;
} TokenMerger;

bool token_merger_alloc(TokenMerger *merger, Arithmetic arithmetic, int count, int width,
                        Arena *arena, GError **error);

/* Averages the most alike patch tokens, pair by pair, until only `keep` of them are left. */
void tokens_merge(Tokens *tokens, int keep, TokenMerger *merger);
