/* The inner loops of a transformer, once for each instruction set.
 *
 * Products are of whole numbers, which a processor multiplies up to two (16 bits) or four (8 bits)
 * times as fast as floats. Every set gives the same bits: sums of whole numbers are exact, and
 * floats are added in one fixed order. math/quantised.h makes the operands. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LANES = 16,    /* every size and every count of columns is a multiple of this */
    TILE_ROWS = 6, /* a product reads and writes rows up to the next multiple of this */
    WORD_BYTES = 4,
    /* AVX2 and NEON add products of bytes in 16 bits, and widen the sums once in a block of this
     * many words. A block has two parts, which are summed apart: the first two bytes of each word,
     * and the last two. Longer blocks are quicker, and leave the numbers less room. */
    BLOCK_WORDS = 32,
};

/* A number stands for scale * (number - zero). A word holds two int16_t or four uint8_t. */
typedef struct {
    int count, words;
    uint8_t *numbers; /* count x words */
    float *scale;
    int32_t *zero; /* for 8 bits only */
} WholeRows;

/* A number stands for scale * number. A word holds two int16_t or four int8_t. */
typedef struct {
    int count, words;
    uint8_t *numbers; /* in panels of LANES columns: count / LANES x words x LANES */
    float *scale, *bias;
    /* For 8 bits only: the sum of each column's numbers, and of each of its parts, in panels. */
    int32_t *sum;
    int16_t *part_sums; /* count / LANES x blocks x LANES x 2 */
} WholeColumns;

/* out = rows * columns + bias, or out += the same. */
typedef struct {
    float *out;
    int stride;
    bool add;
    WholeRows rows;
    WholeColumns columns;
} Product;

/* A vector smaller than this counts as zero, so that no factor is infinite. */
#define SMALLEST_VECTOR 1e-15F

/* Rows of floats, which may lie within wider ones. */
typedef struct {
    const float *values;
    size_t stride;
    int count, size;
} Floats;

typedef struct {
    float low, high; /* bounds, with low <= 0 <= high */
    float squares;
} Extent;

typedef struct {
    const char *name;
    void (*multiply_16)(const Product *product);
    /* The product of two parts must fit 16 bits, as must a column's pair of bytes times 255. */
    void (*multiply_8)(const Product *product);
    /* Each row becomes numbers of 16 bits and a scale. */
    void (*round_rows_16)(int16_t *out, float *scales, Floats rows);
    /* The same for each of the first LANES columns, as a panel that is padded with zeros. */
    void (*round_panel_16)(uint32_t *out, float *scales, Floats rows);
    /* The squares are those of the longest part. */
    Extent (*measure_parts)(const float *values, int size);
    /* out = values * factor + zero, rounded. The caller sees to it that this fits. */
    void (*round_8)(uint8_t *out, const float *values, int size, float factor, int zero);
    /* To a mean of 0 and a variance of 1. */
    void (*normalise)(float *out, const float *values, int size, float epsilon);
    void (*gelu)(float *values, int size);
    /* Each becomes 2 to the power of (it - the largest). Returns their sum. */
    float (*exponentiate)(float *values, int size);
} Kernels;

/* The sets that this processor runs, from plain C at level 0 to the fastest, and then NULL. */
const Kernels *kernels_at(int level);
/* The fastest set, or a slower one whose name is in the environment's STEPWISE_KERNELS. */
const Kernels *kernels_best(void);

static inline int round_up_to(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint8_t *whole_row(const WholeRows *rows, int row) {
    return rows->numbers + (size_t)row * rows->words * WORD_BYTES;
}

/* The first word of a column. Its next is LANES words on. */
static inline uint8_t *whole_column(const WholeColumns *columns, int column) {
    size_t lane = column % LANES;
    return columns->numbers + ((column - lane) * columns->words + lane) * WORD_BYTES;
}

static inline int blocks_in(int words) {
    return round_up_to(words, BLOCK_WORDS) / BLOCK_WORDS;
}

/* The sums of the two parts of a column's block. */
static inline int16_t *part_sums_of(const WholeColumns *columns, int column, int block) {
    size_t lane = column % LANES;
    return columns->part_sums +
           2 * ((column - lane) * blocks_in(columns->words) + (size_t)block * LANES + lane);
}
