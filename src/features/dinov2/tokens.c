/* Ward's clustering: each merge is the one that adds least to the squared distance between the
 * patches and their tokens. A wall or a table soon becomes a few tokens, and hands keep theirs. */
#include "features/dinov2/tokens.h"

#include <math.h>
#include <string.h>

/* Tokens are compared as the next layer sees them, normalised. */
static const float EPSILON = 1e-6F;

bool tokens_alloc(Tokens *tokens, int patches, int width, Arena *arena, GError **error) {
    *tokens = (Tokens){.patches = patches};
    /* The patches' product starts a row down, and so may its padding end. */
    if (arena_matrix(arena, &tokens->values, 1 + patches + TILE_ROWS, width, error))
        tokens->size = arena_array(arena, 1 + patches, sizeof(float), error);
    if (tokens->size)
        tokens->of_patch = arena_array(arena, patches, sizeof(int), error);
    return tokens->of_patch != NULL;
}

void tokens_reset(Tokens *tokens) {
    tokens->values.rows = 1 + tokens->patches;
    tokens->size[0] = 1;
    for (int patch = 0; patch < tokens->patches; patch++) {
        tokens->of_patch[patch] = 1 + patch;
        tokens->size[1 + patch] = 1;
    }
}

bool token_merger_alloc(TokenMerger *merger, Arithmetic arithmetic, int count, int width,
                        Arena *arena, GError **error) {
    *merger = (TokenMerger){.arithmetic = arithmetic};
    if (!whole_rows_alloc(&merger->rows, count, width, arena, error) ||
        !whole_columns_alloc(&merger->columns, arithmetic, count, width, arena, error) ||
        !arena_matrix(arena, &merger->costs, count, round_up_to(count, LANES), error))
        return false;
    merger->line = arena_array(arena, MAX(count, width), sizeof(float), error);
    if (merger->line)
        merger->partner = arena_array(arena, count, sizeof(int), error);
    if (merger->partner)
        merger->joined = arena_array(arena, count, sizeof(int), error);
    return merger->joined != NULL;
}

/* cost[a][b] = size[a] size[b] / (size[a] + size[b]) |a - b|^2 */
static void find_costs(TokenMerger *merger, Matrix values, const float *size) {
    Arithmetic arithmetic = merger->arithmetic;
    float *line = merger->line;
    for (int a = 0; a < values.rows; a++) {
        arithmetic.kernels->normalise(line, matrix_row(values, a), values.cols, EPSILON);
        whole_rows_put(&merger->rows, arithmetic, a, line, values.cols);
    }
    whole_columns_from_rows_16(&merger->columns, 0, merger->rows);
    Matrix costs = merger->costs;
    whole_multiply(arithmetic,
                   (Product){costs.data, costs.cols, false, merger->rows, merger->columns});
    float *squares = line;
    for (int a = 0; a < values.rows; a++)
        squares[a] = matrix_row(costs, a)[a];
    for (int a = 0; a < values.rows; a++) {
        float *cost = matrix_row(costs, a);
#pragma omp simd
        for (int b = 0; b < values.rows; b++)
            cost[b] =
                size[a] * size[b] / (size[a] + size[b]) * (squares[a] + squares[b] - 2 * cost[b]);
    }
}

/* Tokens that are left stand for themselves in `joined`. The class token, 0, takes no part. */
static void find_partner(TokenMerger *merger, int count, int a) {
    const float *cost = matrix_row(merger->costs, a);
    int best = 0;
    float least = INFINITY;
    for (int b = 1; b < count; b++)
        if (cost[b] < least && b != a && merger->joined[b] == b) {
            best = b;
            least = cost[b];
        }
    merger->partner[a] = best;
    merger->line[a] = least;
}

static int cheapest(const TokenMerger *merger, int count) {
    int best = 0;
    float least = INFINITY;
    for (int a = 1; a < count; a++)
        if (merger->line[a] < least) {
            best = a;
            least = merger->line[a];
        }
    return best;
}

/* The costs of joining a and b, once joined, with each other token (Lance and Williams). */
static void update_costs(Matrix costs, const float *size, int count, int a, int b) {
    float *to_a = matrix_row(costs, a);
    const float *to_b = matrix_row(costs, b);
    float between = to_a[b];
#pragma omp simd
    for (int c = 0; c < count; c++)
        to_a[c] =
            ((size[a] + size[c]) * to_a[c] + (size[b] + size[c]) * to_b[c] - size[c] * between) /
            (size[a] + size[b] + size[c]);
    for (int c = 0; c < count; c++)
        matrix_row(costs, c)[a] = to_a[c];
}

static void join(Tokens *tokens, TokenMerger *merger, int a, int b) {
    int count = tokens->values.rows;
    update_costs(merger->costs, tokens->size, count, a, b);
    float *kept = matrix_row(tokens->values, a);
    const float *lost = matrix_row(tokens->values, b);
    tokens->size[a] += tokens->size[b];
    float share = tokens->size[b] / tokens->size[a];
    for (int c = 0; c < tokens->values.cols; c++)
        kept[c] += share * (lost[c] - kept[c]);
    merger->joined[b] = a;
    merger->line[b] = INFINITY;
    /* A merge brings no token nearer to another, so only these need a new partner. */
    for (int c = 1; c < count; c++)
        if (merger->joined[c] == c &&
            (c == a || merger->partner[c] == a || merger->partner[c] == b))
            find_partner(merger, count, c);
}

/* Moves the tokens that are left to the front. A token was always joined to an earlier one. */
static void close_gaps(Tokens *tokens, int *joined) {
    Matrix values = tokens->values;
    int left = 0;
    for (int a = 0; a < values.rows; a++) {
        if (joined[a] != a) {
            joined[a] = joined[joined[a]];
            continue;
        }
        memmove(matrix_row(values, left), matrix_row(values, a), values.cols * sizeof(float));
        tokens->size[left] = tokens->size[a];
        joined[a] = left++;
    }
    tokens->values.rows = left;
    for (int patch = 0; patch < tokens->patches; patch++)
        tokens->of_patch[patch] = joined[tokens->of_patch[patch]];
}

void tokens_merge(Tokens *tokens, int keep, TokenMerger *merger) {
    int count = tokens->values.rows;
    if (count - 1 <= keep)
        return;
    find_costs(merger, tokens->values, tokens->size);
    for (int a = 0; a < count; a++)
        merger->joined[a] = a;
    for (int a = 1; a < count; a++)
        find_partner(merger, count, a);
    for (int left = count - 1; left > keep; left--) {
        int a = cheapest(merger, count), b = merger->partner[a];
        if (a == 0)
            break;
        join(tokens, merger, MIN(a, b), MAX(a, b));
    }
    close_gaps(tokens, merger->joined);
}
