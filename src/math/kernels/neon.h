/* What the two sets for 64-bit Arm share. Each defines KERNEL and includes this. */
#pragma once

#include "math/kernels/rounding.h"

#include <arm_neon.h>

/* A register holds the sums of four columns, so a tile's stay in 24 of the 32. */
enum { QUARTERS = 4 };
/* Arm multiplies bytes that are both signed, so the rows' are moved down by this. */
enum { BYTE_MIDDLE = 128 };

typedef int32x4_t TileSums[TILE_ROWS][QUARTERS];

SPECIALISED int8x16_t signed_bytes(uint8x16_t bytes) {
    return vreinterpretq_s8_u8(veorq_u8(bytes, vdupq_n_u8(BYTE_MIDDLE)));
}

SPECIALISED void finish_tile(const Product *product, int row, int column, TileSums sums) {
    int32_t done[TILE_ROWS][LANES];
#pragma GCC unroll 24
    for (int i = 0; i < TILE_ROWS * QUARTERS; i++)
        vst1q_s32(done[i / QUARTERS] + i % QUARTERS * 4, sums[i / QUARTERS][i % QUARTERS]);
    for (int r = 0; r < TILE_ROWS; r++)
        finish_lanes(product, row + r, column, done[r]);
}

SPECIALISED void for_each_tile(const Product *shared, void (*tile)(const Product *, int, int)) {
    const Product product = *shared; /* so that the compiler knows that stores leave it alone */
    for (int column = 0; column < product.columns.count; column += LANES)
        for (int row = 0; row < product.rows.count; row += TILE_ROWS)
            tile(&product, row, column);
}

/* The first and the second numbers of eight columns' words are loaded apart. */
KERNEL static void tile_16(const Product *product, int row, int column) {
    size_t words = product->rows.words;
    const uint8_t *a = whole_row(&product->rows, row);
    const int16_t *b = (const int16_t *)whole_column(&product->columns, column);
    TileSums sums = {0};
    for (size_t word = 0; word < words; word++, b += 2 * LANES) {
        int16x8x2_t right[2] = {vld2q_s16(b), vld2q_s16(b + LANES)};
#pragma GCC unroll 6
        for (int r = 0; r < TILE_ROWS; r++) {
            int16x4_t left = vreinterpret_s16_s32(vdup_n_s32(word_at(a, r * words + word)));
#pragma GCC unroll 2
            for (int h = 0; h < 2; h++) {
                int32x4_t low = sums[r][2 * h], high = sums[r][2 * h + 1];
                low = vmlal_lane_s16(low, vget_low_s16(right[h].val[0]), left, 0);
                high = vmlal_high_lane_s16(high, right[h].val[0], left, 0);
                sums[r][2 * h] = vmlal_lane_s16(low, vget_low_s16(right[h].val[1]), left, 1);
                sums[r][2 * h + 1] = vmlal_high_lane_s16(high, right[h].val[1], left, 1);
            }
        }
    }
    finish_tile(product, row, column, sums);
}

KERNEL static void multiply_16(const Product *product) {
    for_each_tile(product, tile_16);
}
