#include "math/quantised.h"

#include <math.h>
#include <string.h>

/* The longest parts of a row and of a column. Rounding adds at most 4 to each, and their product
 * is still under 2^15. */
static const float LONGEST_ROW_PART = 176, LONGEST_COLUMN_PART = 178;

bool arena_matrix(Arena *arena, Matrix *matrix, int rows, int cols, GError **error) {
    size_t count = (size_t)round_up_to(rows, TILE_ROWS) * cols;
    *matrix = (Matrix){rows, cols, arena_array(arena, count, sizeof(float), error)};
    return matrix->data != NULL;
}

static int words_for(Arithmetic arithmetic, int depth) {
    return depth / (32 / arithmetic.bits);
}

bool whole_rows_alloc(WholeRows *rows, int count, int depth, Arena *arena, GError **error) {
    size_t room = round_up_to(count, TILE_ROWS);
    *rows = (WholeRows){.numbers = arena_array(arena, room * depth, sizeof(int16_t), error)};
    if (rows->numbers)
        rows->scale = arena_array(arena, room, sizeof(float), error);
    if (rows->scale)
        rows->zero = arena_array(arena, room, sizeof(int32_t), error);
    return rows->zero != NULL;
}

bool whole_columns_alloc(WholeColumns *columns, Arithmetic arithmetic, int count, int depth,
                         Arena *arena, GError **error) {
    size_t room = round_up_to(count, LANES), words = room * words_for(arithmetic, depth);
    *columns = (WholeColumns){.numbers = arena_array(arena, words, WORD_BYTES, error)};
    if (columns->numbers)
        columns->scale = arena_array(arena, room, sizeof(float), error);
    if (columns->scale)
        columns->bias = arena_array(arena, room, sizeof(float), error);
    if (columns->bias)
        columns->sum = arena_array(arena, room, sizeof(int32_t), error);
    size_t parts = 2 * room * blocks_in(words_for(arithmetic, depth));
    if (columns->sum)
        columns->part_sums = arena_array(arena, parts, sizeof(int16_t), error);
    return columns->part_sums != NULL;
}

/* Returns the scale. */
static float round_row_to_8(const Kernels *kernels, uint8_t *numbers, int32_t *zero,
                            const float *values, int depth) {
    Extent extent = kernels->measure_parts(values, depth);
    /* 254 steps leave one over for moving zero onto a whole number. */
    float scale = MAX(MAX(extent.high - extent.low, SMALLEST_VECTOR) * (1.0F / 254),
                      sqrtf(extent.squares) * (1 / LONGEST_ROW_PART));
    *zero = (uint8_t)lrintf(0.5F - extent.low / scale);
    kernels->round_8(numbers, values, depth, 1 / scale, *zero);
    return scale;
}

void whole_rows_put(WholeRows *rows, Arithmetic arithmetic, int row, const float *values,
                    int depth) {
    rows->count = row + 1;
    rows->words = words_for(arithmetic, depth);
    uint8_t *numbers = whole_row(rows, row);
    if (arithmetic.bits == 8)
        rows->scale[row] =
            round_row_to_8(arithmetic.kernels, numbers, &rows->zero[row], values, depth);
    else
        arithmetic.kernels->round_rows_16((int16_t *)numbers, &rows->scale[row],
                                          (Floats){values, 0, 1, depth});
}

void whole_rows_fill_16(WholeRows *rows, const Kernels *kernels, Floats values) {
    rows->count = values.count;
    rows->words = values.size / 2;
    kernels->round_rows_16((int16_t *)rows->numbers, rows->scale, values);
}

/* A pair of numbers adds up to at most 128, so that times 255 it does not saturate. */
static float round_column_to_8(const Kernels *kernels, uint8_t *numbers, const float *values,
                               int depth) {
    Extent extent = kernels->measure_parts(values, depth);
    float largest = MAX(MAX(-extent.low, extent.high), SMALLEST_VECTOR);
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < depth; i += 2)
        largest = MAX(largest, fabsf(values[i] + values[i + 1]));
    float scale = MAX(largest / INT8_MAX, sqrtf(extent.squares) / LONGEST_COLUMN_PART);
    kernels->round_8(numbers, values, depth, 1 / scale, 0);
    return scale;
}

static void put_sums(WholeColumns *columns, int column, const int8_t *numbers) {
    columns->sum[column] = 0;
    for (int block = 0; block < blocks_in(columns->words); block++) {
        int first = 0, second = 0, end = MIN(columns->words, (block + 1) * BLOCK_WORDS);
        for (int word = block * BLOCK_WORDS; word < end; word++, numbers += WORD_BYTES) {
            first += numbers[0] + numbers[1];
            second += numbers[2] + numbers[3];
        }
        int16_t *sums = part_sums_of(columns, column, block);
        sums[0] = (int16_t)first;
        sums[1] = (int16_t)second;
        columns->sum[column] += first + second;
    }
}

void whole_columns_put(WholeColumns *columns, Arithmetic arithmetic, int column,
                       const float *values, int depth, float bias) {
    size_t words = words_for(arithmetic, depth);
    columns->count = column + 1;
    columns->words = (int)words;
    columns->bias[column] = bias;
    int16_t numbers[QUANTISED_DEPTH];
    if (arithmetic.bits == 8) {
        columns->scale[column] =
            round_column_to_8(arithmetic.kernels, (uint8_t *)numbers, values, depth);
        put_sums(columns, column, (const int8_t *)numbers);
    } else {
        arithmetic.kernels->round_rows_16(numbers, &columns->scale[column],
                                          (Floats){values, 0, 1, depth});
    }
    uint8_t *first = whole_column(columns, column);
    for (size_t word = 0; word < words; word++)
        memcpy(first + word * LANES * WORD_BYTES, numbers + 2 * word, WORD_BYTES);
}

void whole_columns_from_rows_16(WholeColumns *columns, int first, WholeRows rows) {
    columns->count = first + rows.count;
    columns->words = rows.words;
    memcpy(columns->scale + first, rows.scale, rows.count * sizeof *rows.scale);
    for (int row = 0; row < rows.count; row++) {
        const uint32_t *from = (const uint32_t *)whole_row(&rows, row);
        uint32_t *to = (uint32_t *)whole_column(columns, first + row);
#pragma GCC unroll 8
        for (int word = 0; word < rows.words; word++)
            to[word * LANES] = from[word];
    }
}

void whole_columns_fill_16(WholeColumns *columns, const Kernels *kernels, Floats values) {
    columns->count = values.size;
    columns->words = round_up_to(values.count, LANES) / 2;
    for (int first = 0; first < values.size; first += LANES, values.values += LANES)
        kernels->round_panel_16((uint32_t *)whole_column(columns, first), columns->scale + first,
                                values);
}

void whole_multiply(Arithmetic arithmetic, Product product) {
    product.columns.count = round_up_to(product.columns.count, LANES);
    if (arithmetic.bits == 8)
        arithmetic.kernels->multiply_8(&product);
    else
        arithmetic.kernels->multiply_16(&product);
}
