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
           arena_matrix(arena, &attention->turned, LANES, padded, error) &&
           arena_matrix(arena, &attention->scores, QUERIES, padded, error);
}

static void put_keys(Attention *attention, AttentionInput input, int offset) {
    int count = input.answering.rows;
    for (int token = 0; token < count; token++)
        whole_columns_put(&attention->keys, attention->arithmetic, token,
                          matrix_row(input.answering, token) + offset, attention->head,
                          log2f(input.size[token]));
    for (int token = count; token < round_up_to(count, LANES); token++) {
        attention->keys.scale[token] = 0;
        attention->keys.bias[token] = UNSEEN;
    }
}

static void put_values(Attention *attention, Matrix tokens, int offset) {
    Matrix turned = {LANES, round_up_to(tokens.rows, LANES), attention->turned.data};
    memset(turned.data, 0, matrix_size(turned) * sizeof(float));
    for (int first = 0; first < attention->head; first += LANES) {
        for (int token = 0; token < tokens.rows; token++)
            for (int l = 0; l < LANES; l++)
                matrix_row(turned, l)[token] = matrix_row(tokens, token)[offset + first + l];
        for (int l = 0; l < LANES; l++)
            whole_columns_put(&attention->values, attention->arithmetic, first + l,
                              matrix_row(turned, l), turned.cols, 0);
    }
}

/* For the head whose keys and values were put. */
static void attend(Attention *attention, Matrix asking, int offset, Matrix out) {
    Arithmetic arithmetic = attention->arithmetic;
    WholeRows *rows = &attention->rows;
    Matrix scores = {asking.rows, round_up_to(attention->keys.count, LANES),
                     attention->scores.data};
    for (int row = 0; row < asking.rows; row++)
        whole_rows_put(rows, arithmetic, row, matrix_row(asking, row) + offset, attention->head);
    whole_multiply(arithmetic, (Product){scores.data, scores.cols, false, *rows, attention->keys});
    for (int row = 0; row < asking.rows; row++) {
        float sum = arithmetic.kernels->exponentiate(matrix_row(scores, row), scores.cols);
        whole_rows_put(rows, arithmetic, row, matrix_row(scores, row), scores.cols);
        rows->scale[row] /= sum;
    }
    whole_multiply(arithmetic,
                   (Product){out.data + offset, out.cols, false, *rows, attention->values});
}

void attention_apply(Attention *attention, AttentionInput input, Matrix out) {
    for (int offset = 0; offset < out.cols; offset += attention->head) {
        put_keys(attention, input, out.cols + offset);
        put_values(attention, input.answering, 2 * out.cols + offset);
        for (int first = 0; first < input.asking.rows; first += QUERIES) {
            int count = MIN(QUERIES, input.asking.rows - first);
            attend(attention, matrix_rows(input.asking, first, count), offset,
                   matrix_rows(out, first, count));
        }
    }
}
