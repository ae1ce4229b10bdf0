/* AVX2. Its product of bytes leaves sums of 16 bits. Widening each one would halve the speed, so
 * they are added up as they are, a block at a time. They may wrap on the way: math/quantised.c
 * scales the operands so that the total fits. */
#include "math/kernels/sets.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL __attribute__((target("avx2")))
#include "math/kernels/rounding.h"

/* A tile's sums stay in 12 of the 16 registers. */
enum { HALVES = 2, SUMS = TILE_ROWS * HALVES };

/* Sums keep their own type: through __m256i, GCC copies each of them at every step. */
typedef uint16_t Sums16 __attribute__((vector_size(32)));
typedef uint32_t Sums32 __attribute__((vector_size(32)));

/* Stops the compiler from making all products before it adds any, for which it lacks registers. */
#define ADD_NOW(sum) __asm__ volatile("" : "+x"(sum))

typedef struct {
    const uint8_t *rows;
    size_t words;
    const __m256i *panel;
    const __m256i *coming; /* the weights outgrow the cache, so the next panel is fetched early */
} Tile;

SPECIALISED __m256i spread_word(Tile tile, int row, size_t word) {
    return _mm256_set1_epi32(word_at(tile.rows, row * tile.words + word));
}

SPECIALISED void sum_16(Sums32 *done, Tile tile) {
    Sums32 sums[SUMS] = {0};
    for (size_t word = 0; word < tile.words; word++) {
        const __m256i *at = tile.panel + HALVES * word;
        __m256i halves[HALVES] = {_mm256_loadu_si256(at), _mm256_loadu_si256(at + 1)};
        _mm_prefetch(tile.coming + HALVES * word, _MM_HINT_T1);
#pragma GCC unroll 6
        for (int r = 0; r < TILE_ROWS; r++) {
            __m256i left = spread_word(tile, r, word);
#pragma GCC unroll 2
            for (int h = 0; h < HALVES; h++) {
                Sums32 sum = sums[HALVES * r + h] + (Sums32)_mm256_madd_epi16(left, halves[h]);
                ADD_NOW(sum);
                sums[HALVES * r + h] = sum;
            }
        }
    }
#pragma GCC unroll 12
    for (int i = 0; i < SUMS; i++)
        done[i] = sums[i];
}

SPECIALISED void add_block(Sums16 *sums, Tile tile, size_t first) {
    size_t end = first + BLOCK_WORDS < tile.words ? first + BLOCK_WORDS : tile.words;
    for (size_t word = first; word < end; word++) {
        const __m256i *at = tile.panel + HALVES * word;
        __m256i halves[HALVES] = {_mm256_loadu_si256(at), _mm256_loadu_si256(at + 1)};
        _mm_prefetch(tile.coming + HALVES * word, _MM_HINT_T1);
#pragma GCC unroll 6
        for (int r = 0; r < TILE_ROWS; r++) {
            __m256i left = spread_word(tile, r, word);
#pragma GCC unroll 2
            for (int h = 0; h < HALVES; h++) {
                Sums16 sum = sums[HALVES * r + h] + (Sums16)_mm256_maddubs_epi16(left, halves[h]);
                ADD_NOW(sum);
                sums[HALVES * r + h] = sum;
            }
        }
    }
}

SPECIALISED void sum_8(Sums32 *done, Tile tile, const int32_t *zero, const __m256i *part_sums) {
#pragma GCC unroll 12
    for (int i = 0; i < SUMS; i++)
        done[i] = (Sums32){0};
    for (size_t first = 0; first < tile.words; first += BLOCK_WORDS, part_sums += HALVES) {
        Sums16 sums[SUMS];
#pragma GCC unroll 12
        for (int i = 0; i < SUMS; i++)
            sums[i] =
                (Sums16)_mm256_loadu_si256(part_sums + i % HALVES) * (uint16_t)-zero[i / HALVES];
        add_block(sums, tile, first);
#pragma GCC unroll 12
        for (int i = 0; i < SUMS; i++)
            done[i] += (Sums32)_mm256_madd_epi16((__m256i)sums[i], _mm256_set1_epi16(1));
    }
}

SPECIALISED void multiply(const Product *shared, bool bytes) {
    const Product product = *shared; /* so that the compiler knows that stores leave it alone */
    const WholeColumns *columns = &product.columns;
    for (int column = 0; column < columns->count; column += LANES) {
        int next = column + LANES < columns->count ? column + LANES : column;
        for (int row = 0; row < product.rows.count; row += TILE_ROWS) {
            Tile tile = {whole_row(&product.rows, row), product.rows.words,
                         (const __m256i *)whole_column(columns, column),
                         (const __m256i *)whole_column(columns, next)};
            Sums32 done[SUMS];
            fetch_tile(&product, row, column, 1);
            if (bytes)
                sum_8(done, tile, product.rows.zero + row,
                      (const __m256i *)part_sums_of(columns, column, 0));
            else
                sum_16(done, tile);
            int32_t sums[TILE_ROWS][LANES];
            memcpy(sums, done, sizeof sums);
#pragma GCC unroll 6
            for (int r = 0; r < TILE_ROWS; r++)
                finish_lanes(&product, row + r, column, sums[r]);
        }
    }
}

KERNEL static void multiply_16(const Product *product) {
    multiply(product, false);
}

KERNEL static void multiply_8(const Product *product) {
    multiply(product, true);
}

const Kernels *kernels_avx2(void) {
    static const Kernels kernels = {"avx2", multiply_16, multiply_8, ROW_KERNELS};
    return __builtin_cpu_supports("avx2") ? &kernels : NULL;
}
#endif
