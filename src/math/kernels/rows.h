/* The kernels that work along one row. Each instruction set's file defines KERNEL as its target
 * and includes this, and the compiler vectorises the loops for it.
 *
 * They are written to be vectorised: comparisons that would become branches are made on a float's
 * bits, and sums are kept in LANES parts, whatever the width of the registers. Where it matters the
 * parts start from the first numbers: zeroed, they are stored narrower than they are next read. */
#pragma once

#include "math/kernels/sets.h"

#include <math.h>
#include <string.h>

/* Inlined so that its constant arguments leave straight code, with every sum in a register. */
#define SPECIALISED KERNEL __attribute__((always_inline)) static inline

/* Adding this leaves a float's nearest whole number in the lowest bits of the sum. */
static const float ROUNDER = 0x1.8p23F;

KERNEL static inline uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

KERNEL static inline float float_of(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Of two floats of one sign, the one that is nearer to zero. */
KERNEL static inline float nearer_zero(float a, float b) {
    return float_of(bits_of(a) < bits_of(b) ? bits_of(a) : bits_of(b));
}

KERNEL static inline float larger(float a, float b) {
    return a > b ? a : b;
}

KERNEL static inline float sum_of_lanes(const float *lanes) {
    float part[4];
#pragma omp simd
    for (int l = 0; l < 4; l++)
        part[l] = (lanes[l] + lanes[l + 8]) + (lanes[l + 4] + lanes[l + 12]);
    return (part[0] + part[2]) + (part[1] + part[3]);
}

KERNEL static inline float largest_of_lanes(const float *lanes) {
    float part[4];
#pragma omp simd
    for (int l = 0; l < 4; l++)
        part[l] = larger(larger(lanes[l], lanes[l + 8]), larger(lanes[l + 4], lanes[l + 12]));
    return larger(larger(part[0], part[2]), larger(part[1], part[3]));
}

KERNEL static inline float longer_part(const float *block, int size) {
    float squares[LANES], word[WORD_BYTES];
#pragma omp simd
    for (int l = 0; l < LANES; l++)
        squares[l] = block[l] * block[l];
    for (const float *at = block + LANES; at < block + size; at += LANES) {
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            squares[l] += at[l] * at[l];
    }
#pragma omp simd
    for (int l = 0; l < WORD_BYTES; l++)
        word[l] = (squares[l] + squares[l + 8]) + (squares[l + 4] + squares[l + 12]);
    return larger(word[0] + word[1], word[2] + word[3]);
}

KERNEL static Extent measure_parts(const float *values, int size) {
    enum { BLOCK = BLOCK_WORDS * WORD_BYTES };
    float below[LANES], above[LANES], longest = 0;
#pragma omp simd
    for (int l = 0; l < LANES; l++) {
        below[l] = larger(-values[l], 0);
        above[l] = larger(values[l], 0);
    }
    for (const float *at = values + LANES; at < values + size; at += LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            below[l] = larger(below[l], -at[l]);
            above[l] = larger(above[l], at[l]);
        }
    for (int first = 0; first < size; first += BLOCK)
        longest = larger(longest,
                         longer_part(values + first, size - first < BLOCK ? size - first : BLOCK));
    return (Extent){-largest_of_lanes(below), largest_of_lanes(above), longest};
}

KERNEL static void round_8(uint8_t *out, const float *values, int size, float factor, int zero) {
#pragma omp simd
    for (int i = 0; i < size; i++)
        out[i] = (uint8_t)(bits_of(values[i] * factor + ROUNDER) + zero);
}

KERNEL static void normalise(float *out, const float *values, int size, float epsilon) {
    float sums[LANES] = {0}, squares[LANES] = {0};
    for (const float *at = values; at < values + size; at += LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            sums[l] += at[l];
    float mean = sum_of_lanes(sums) / (float)size;
    for (const float *at = values; at < values + size; at += LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            squares[l] += (at[l] - mean) * (at[l] - mean);
    float factor = 1 / sqrtf(sum_of_lanes(squares) / (float)size + epsilon);
#pragma omp simd
    for (int i = 0; i < size; i++)
        out[i] = (values[i] - mean) * factor;
}

/* x Phi(x) = max(x, 0) - |x| Phi(-|x|). The normal tail Phi(-a) is the 16th power of a polynomial,
 * fitted so that the result is within 2e-5. */
KERNEL static void gelu(float *values, int size) {
#pragma omp simd
    for (int i = 0; i < size; i++) {
        float x = values[i], a = nearer_zero(fabsf(x), 5.5F);
        float tail = (0.00037394452F * a - 0.00061360753F) * a - 0.018584733F;
        tail = (tail * a - 0.047437202F) * a + 0.95756464F;
        tail *= tail;
        tail *= tail;
        tail *= tail;
        tail *= tail;
        values[i] = float_of((int32_t)bits_of(x) > 0 ? bits_of(x) : 0) - a * tail;
    }
}

/* 2 to the power of x <= 0, within 3e-6 of its size. It stops at 2^-40, before slow subnormals. */
KERNEL static inline float power_of_two(float x) {
    x = -nearer_zero(fabsf(x), 40);
    float rounded = x + ROUNDER, f = x - (rounded - ROUNDER);
    float power = (0.0095605296F * f + 0.055917206F) * f + 0.24024982F;
    power = (power * f + 0.69312195F) * f + 0.99999919F;
    return float_of(bits_of(power) + (bits_of(rounded) << 23));
}

KERNEL static float exponentiate(float *values, int size) {
    float tops[LANES], sums[LANES] = {0};
    memcpy(tops, values, sizeof tops);
    for (const float *at = values; at < values + size; at += LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            tops[l] = larger(tops[l], at[l]);
    float top = largest_of_lanes(tops);
    for (float *at = values; at < values + size; at += LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            at[l] = power_of_two(at[l] - top);
            sums[l] += at[l];
        }
    return sum_of_lanes(sums);
}

/* Ends a product for LANES columns of one row, from the sums of their numbers' products. */
KERNEL static inline void finish_lanes(const Product *product, int row, int column,
                                       const int32_t *sums) {
    float *out = product->out + (size_t)row * product->stride + column;
    const float *scale = product->columns.scale + column, *bias = product->columns.bias + column;
    float row_scale = product->rows.scale[row];
    if (product->add) {
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            out[l] += (float)sums[l] * row_scale * scale[l] + bias[l];
        return;
    }
#pragma omp simd
    for (int l = 0; l < LANES; l++)
        out[l] = (float)sums[l] * row_scale * scale[l] + bias[l];
}

/* The results of a product with weights outgrow the cache too. */
SPECIALISED void fetch_tile(const Product *product, int row, int column, int panels) {
    const float *out = product->out + (size_t)row * product->stride + column;
#pragma GCC unroll 24
    for (int i = 0; i < TILE_ROWS * panels; i++)
        __builtin_prefetch(out + i / panels * product->stride + i % panels * LANES, 1);
}

KERNEL static inline int32_t word_at(const uint8_t *numbers, size_t index) {
    int32_t word = 0;
    memcpy(&word, numbers + index * WORD_BYTES, sizeof word);
    return word;
}
