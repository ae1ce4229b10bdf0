/* The kernels that scale vectors to whole numbers of 16 bits. Each set includes this as it does
 * rows.h. They take many vectors at once, since one alone mostly waits for its own sums. */
#pragma once

#include "math/kernels/rows.h"

/* The root of 2^31, less what rounding can add to the length of the longest vector. */
static const float LONGEST_16 = 46000;

KERNEL static inline float scale_for_16(float largest, float squares) {
    return larger(larger(largest, SMALLEST_VECTOR) * (1.0F / INT16_MAX),
                  sqrtf(squares) * (1 / LONGEST_16));
}

KERNEL static inline uint32_t rounded_16(float value, float factor) {
    return bits_of(value * factor + ROUNDER) & UINT16_MAX;
}

SPECIALISED float measure(const float *values, int size) {
    float largest[LANES], squares[LANES];
#pragma omp simd
    for (int l = 0; l < LANES; l++) {
        largest[l] = fabsf(values[l]);
        squares[l] = values[l] * values[l];
    }
    for (const float *at = values + LANES; at < values + size; at += LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            largest[l] = larger(largest[l], fabsf(at[l]));
            squares[l] += at[l] * at[l];
        }
    return scale_for_16(largest_of_lanes(largest), sum_of_lanes(squares));
}

KERNEL static void round_rows_16(int16_t *out, float *scales, Floats rows) {
    for (int r = 0; r < rows.count; r++)
        scales[r] = measure(rows.values + r * rows.stride, rows.size);
    for (int r = 0; r < rows.count; r++, out += rows.size) {
        const float *values = rows.values + r * rows.stride;
        float factor = 1 / scales[r];
#pragma omp simd
        for (int i = 0; i < rows.size; i++)
            out[i] = (int16_t)rounded_16(values[i], factor);
    }
}

/* The squares are added in the order that `measure` would take along each column. */
KERNEL static inline void measure_columns(float *scales, Floats rows) {
    float largest[LANES] = {0}, squares[LANES][LANES] = {0};
    for (int r = 0; r < rows.count; r++) {
        const float *values = rows.values + r * rows.stride;
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            largest[l] = larger(largest[l], fabsf(values[l]));
            squares[r % LANES][l] += values[l] * values[l];
        }
    }
    for (int p = 0; p < 4; p++) {
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            squares[p][l] =
                (squares[p][l] + squares[p + 8][l]) + (squares[p + 4][l] + squares[p + 12][l]);
    }
#pragma omp simd
    for (int l = 0; l < LANES; l++)
        scales[l] = scale_for_16(largest[l],
                                 (squares[0][l] + squares[2][l]) + (squares[1][l] + squares[3][l]));
}

KERNEL static void round_panel_16(uint32_t *out, float *scales, Floats rows) {
    static const float zeros[LANES];
    float factors[LANES];
    measure_columns(scales, rows);
#pragma omp simd
    for (int l = 0; l < LANES; l++)
        factors[l] = 1 / scales[l];
    for (int r = 0; r < round_up_to(rows.count, LANES); r += 2, out += LANES) {
        const float *first = r < rows.count ? rows.values + r * rows.stride : zeros;
        const float *second = r + 1 < rows.count ? first + rows.stride : zeros;
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            out[l] = rounded_16(first[l], factors[l]) | rounded_16(second[l], factors[l]) << 16;
    }
}

/* The part of a Kernels that this file and rows.h fill. */
#define ROW_KERNELS                                                                                \
    .round_rows_16 = round_rows_16, .round_panel_16 = round_panel_16,                              \
    .measure_parts = measure_parts, .round_8 = round_8, .normalise = normalise, .gelu = gelu,      \
    .exponentiate = exponentiate
