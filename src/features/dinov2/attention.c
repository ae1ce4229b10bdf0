#include "features/dinov2/attention.h"

#include <math.h>
#include <string.h>

/* More at a time would spill the scores from the cache; fewer would fetch the keys more often. */
enum { QUERIES = 4 * TILE_ROWS };

/* A score that gives padding no attention. */
static const float UNSEEN = -1e30F;

bool attention_alloc(Attention *attention, Arithmetic arithmetic, int tokens, int head,
                     Arena *arena, GError **error) {
    *attention = (Attention){arithmetic, head};
    int padded = round_up_to(tokens, LANES);
    return whole_rows_alloc(&attention->rows, QUERIES, MAX(head, padded), arena, error) &&
           whole_columns_alloc(&attention->keys, arithmetic, tokens, head, arena, error) &&
           whole_columns_alloc(&attention->values, arithmetic, head, padded, arena, error) &&
           arena_matrix(arena, &attention->scores, QUERIES, padded, error);
}

static Floats head_of(const Attention *attention, Matrix tokens, int offset) {
    return (Floats){tokens.data + offset, tokens.cols, tokens.rows, attention->head};
}

/* These are the same for every head. */
static void put_sizes(WholeColumns *keys, const float *size, int count) {
    for (int token = 0; token < count; token++)
        keys->bias[token] = log2f(size[token]);
    for (int token = count; token < round_up_to(count, LANES); token++) {
        keys->scale[token] = 0;
        keys->bias[token] = UNSEEN;
    }
}

static void put_keys(Attention *attention, Matrix tokens, int offset) {
    for (int first = 0; first < tokens.rows; first += QUERIES) {
        Matrix some = matrix_rows(tokens, first, MIN(QUERIES, tokens.rows - first));
        whole_rows_fill_16(&attention->rows, attention->arithmetic.kernels,
                           head_of(attention, some, offset));
        whole_columns_from_rows_16(&attention->keys, first, attention->rows);
    }
}

/* For the head whose keys and values were put. */
static void attend(Attention *attention, Matrix asking, int offset, Matrix out) {
    Arithmetic arithmetic = attention->arithmetic;
    WholeRows *rows = &attention->rows;
    Matrix scores = {asking.rows, round_up_to(attention->keys.count, LANES),
                     attention->scores.data};
    whole_rows_fill_16(rows, arithmetic.kernels, head_of(attention, asking, offset));
    whole_multiply(arithmetic, (Product){scores.data, scores.cols, false, *rows, attention->keys});
    float sums[QUERIES];
    for (int row = 0; row < asking.rows; row++)
        sums[row] = arithmetic.kernels->exponentiate(matrix_row(scores, row), scores.cols);
    whole_rows_fill_16(rows, arithmetic.kernels,
                       (Floats){scores.data, scores.cols, scores.rows, scores.cols});
    for (int row = 0; row < asking.rows; row++)
        rows->scale[row] /= sums[row];
    whole_multiply(arithmetic,
                   (Product){out.data + offset, out.cols, false, *rows, attention->values});
}

void attention_apply(Attention *attention, AttentionInput input, Matrix out) {
    put_sizes(&attention->keys, input.size, input.answering.rows);
    for (int offset = 0; offset < out.cols; offset += attention->head) {
        put_keys(attention, input.answering, out.cols + offset);
        whole_columns_fill_16(&attention->values, attention->arithmetic.kernels,
                              head_of(attention, input.answering, 2 * out.cols + offset));
        for (int first = 0; first < input.asking.rows; first += QUERIES) {
            int count = MIN(QUERIES, input.asking.rows - first);
            attend(attention, matrix_rows(input.asking, first, count), offset,
                   matrix_rows(out, first, count));
        }
    }
}
