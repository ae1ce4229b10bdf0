/* NEON, which every 64-bit Arm processor has. Like AVX2 it adds products of bytes in 16 bits, a
 * block at a time. The sums may wrap on the way: math/quantised.c sees to it that the total fits.
 */
#include "math/kernels/sets.h"

#ifdef __aarch64__
#define KERNEL
#include "math/kernels/neon.h"

/* Each byte of a word has a sum of its own, so the registers hold only this many rows. */
enum { ROWS_AT_ONCE = 2 };

SPECIALISED void add_block(int32x4_t (*done)[QUARTERS], const Product *product, int row, int column,
                           int block) {
    size_t words = product->rows.words, first = (size_t)block * BLOCK_WORDS;
    size_t end = first + BLOCK_WORDS < words ? first + BLOCK_WORDS : words;
    const uint8_t *a = whole_row(&product->rows, row);
    const int8_t *b = (const int8_t *)whole_column(&product->columns, column);
    int16x8_t low[ROWS_AT_ONCE][QUARTERS] = {0}, high[ROWS_AT_ONCE][QUARTERS] = {0};
    for (size_t word = first; word < end; word++)
#pragma GCC unroll 8
        for (int i = 0; i < ROWS_AT_ONCE * QUARTERS; i++) {
            int r = i / QUARTERS, q = i % QUARTERS;
            int8x16_t left =
                signed_bytes(vreinterpretq_u8_s32(vdupq_n_s32(word_at(a, r * words + word))));
            int8x16_t right = vld1q_s8(b + (word * QUARTERS + q) * sizeof right);
            low[r][q] = vmlal_s8(low[r][q], vget_low_s8(left), vget_low_s8(right));
            high[r][q] = vmlal_high_s8(high[r][q], left, right);
        }
    const int16_t *part_sums = part_sums_of(&product->columns, column, block);
#pragma GCC unroll 8
    for (int i = 0; i < ROWS_AT_ONCE * QUARTERS; i++) {
        int r = i / QUARTERS, q = i % QUARTERS;
        int16x8_t parts =
            vmlaq_n_s16(vpaddq_s16(low[r][q], high[r][q]), vld1q_s16(part_sums + 8 * q),
                        (int16_t)(BYTE_MIDDLE - product->rows.zero[row + r]));
        done[r][q] = vpadalq_s16(done[r][q], parts);
    }
}

static void tile_8(const Product *product, int row, int column) {
    TileSums sums = {0};
    for (int r = 0; r < TILE_ROWS; r += ROWS_AT_ONCE)
        for (int block = 0; block < blocks_in(product->rows.words); block++)
            add_block(sums + r, product, row + r, column, block);
    finish_tile(product, row, column, sums);
}

static void multiply_8(const Product *product) {
    for_each_tile(product, tile_8);
}

const Kernels *kernels_neon(void) {
    static const Kernels kernels = {"neon", multiply_16, multiply_8, ROW_KERNELS};
    return &kernels;
}
#endif
