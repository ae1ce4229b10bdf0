/* NEON with Armv8.2's dot product, which multiplies the bytes of a word and adds them in one
 * instruction. */
#include "math/kernels/sets.h"

#ifdef __aarch64__
#include "base/system.h"

#define KERNEL __attribute__((target("arch=armv8.2-a+dotprod")))
#include "math/kernels/neon.h"

/* Two words of each row at a time; a row has a multiple of four. */
KERNEL static void tile_8(const Product *product, int row, int column) {
    size_t words = product->rows.words;
    const uint8_t *a = whole_row(&product->rows, row);
    const int8_t *b = (const int8_t *)whole_column(&product->columns, column);
    TileSums sums;
#pragma GCC unroll 24
    for (int i = 0; i < TILE_ROWS * QUARTERS; i++)
        sums[i / QUARTERS][i % QUARTERS] =
            vmulq_n_s32(vld1q_s32(product->columns.sum + column + i % QUARTERS * 4),
                        BYTE_MIDDLE - product->rows.zero[row + i / QUARTERS]);
    for (size_t word = 0; word < words; word += 2, b += 2 * LANES * WORD_BYTES) {
        int8x16_t left[TILE_ROWS / 2];
#pragma GCC unroll 3
        for (int r = 0; r < TILE_ROWS; r += 2)
            left[r / 2] =
                signed_bytes(vcombine_u8(vld1_u8(a + (r * words + word) * WORD_BYTES),
                                         vld1_u8(a + ((r + 1) * words + word) * WORD_BYTES)));
#pragma GCC unroll 4
        for (int q = 0; q < QUARTERS; q++) {
            int8x16_t first = vld1q_s8(b + q * sizeof first);
            int8x16_t second = vld1q_s8(b + (QUARTERS + q) * sizeof second);
#pragma GCC unroll 3
            for (int r = 0; r < TILE_ROWS; r += 2) {
                int8x16_t pair = left[r / 2];
                sums[r][q] =
                    vdotq_laneq_s32(vdotq_laneq_s32(sums[r][q], first, pair, 0), second, pair, 1);
                sums[r + 1][q] = vdotq_laneq_s32(vdotq_laneq_s32(sums[r + 1][q], first, pair, 2),
                                                 second, pair, 3);
            }
        }
    }
    finish_tile(product, row, column, sums);
}

KERNEL static void multiply_8(const Product *product) {
    for_each_tile(product, tile_8);
}

const Kernels *kernels_dotprod(void) {
    static const Kernels kernels = {"dotprod", multiply_16, multiply_8, ROW_KERNELS};
    return system_has_arm_dot_product() ? &kernels : NULL;
}
#endif
