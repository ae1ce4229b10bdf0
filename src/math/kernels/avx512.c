/* AVX-512 with VNNI, which multiplies the numbers of a word and adds them in one instruction. */
#include "math/kernels/sets.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))
#include "math/kernels/rounding.h"

/* TILE_ROWS x STRIP_PANELS sums stay in 24 of the 32 registers. */
enum { STRIP_PANELS = 4, STRIP = STRIP_PANELS * LANES };

/* Sums keep their own type: through __m512i, GCC copies each of them at every step. */
typedef int32_t Sums __attribute__((vector_size(64)));

SPECIALISED __m512i first_sum(const Product *product, int row, int column, bool bytes) {
    if (!bytes)
        return _mm512_setzero_si512();
    return _mm512_mullo_epi32(_mm512_set1_epi32(-product->rows.zero[row]),
                              _mm512_loadu_si512(product->columns.sum + column));
}

/* As finish_lanes, but straight from the registers. */
SPECIALISED void finish_tile(const Product *product, int row, int column, int panels,
                             const Sums *sums, bool add) {
#pragma GCC unroll 4
    for (int p = 0; p < panels; p++, column += LANES) {
        __m512 scale = _mm512_loadu_ps(product->columns.scale + column);
        __m512 bias = _mm512_loadu_ps(product->columns.bias + column);
        float *out = product->out + (size_t)row * product->stride + column;
#pragma GCC unroll 6
        for (int r = 0; r < TILE_ROWS; r++, out += product->stride) {
            __m512 value = __builtin_convertvector(sums[r * panels + p], __m512) *
                               product->rows.scale[row + r] * scale +
                           bias;
            if (add)
                value += _mm512_loadu_ps(out);
            _mm512_storeu_ps(out, value);
        }
    }
}

SPECIALISED void tile(const Product *product, int row, int column, int panels, bool bytes) {
    const WholeColumns *columns = &product->columns;
    size_t words = product->rows.words;
    const uint8_t *a = whole_row(&product->rows, row);
    const __m512i *b = (const __m512i *)whole_column(columns, column);
    /* The weights outgrow the cache, so each tile fetches a panel of the next strip. */
    int next = column + STRIP + row / TILE_ROWS % STRIP_PANELS * LANES;
    const __m512i *coming =
        next < columns->count ? (const __m512i *)whole_column(columns, next) : b;

    Sums sums[TILE_ROWS * STRIP_PANELS];
#pragma GCC unroll 24
    for (int i = 0; i < TILE_ROWS * panels; i++)
        sums[i] = (Sums)first_sum(product, row + i / panels, column + i % panels * LANES, bytes);
    if (bytes)
        fetch_tile(product, row, column, panels);
    for (size_t word = 0; word < words; word++) {
        _mm_prefetch(coming + word, _MM_HINT_T1);
#pragma GCC unroll 24
        for (int i = 0; i < TILE_ROWS * panels; i++) {
            __m512i left = _mm512_set1_epi32(word_at(a, i / panels * words + word));
            __m512i right = _mm512_loadu_si512(b + i % panels * words + word);
            sums[i] = bytes ? (Sums)_mm512_dpbusd_epi32((__m512i)sums[i], left, right)
                            : (Sums)_mm512_dpwssd_epi32((__m512i)sums[i], left, right);
        }
    }
    if (product->add)
        finish_tile(product, row, column, panels, sums, true);
    else
        finish_tile(product, row, column, panels, sums, false);
}

SPECIALISED void multiply(const Product *shared, bool bytes) {
    const Product product = *shared; /* so that the compiler knows that stores leave it alone */
    int column = 0;
    for (; column + STRIP <= product.columns.count; column += STRIP)
        for (int row = 0; row < product.rows.count; row += TILE_ROWS)
            tile(&product, row, column, STRIP_PANELS, bytes);
    for (; column < product.columns.count; column += LANES)
        for (int row = 0; row < product.rows.count; row += TILE_ROWS)
            tile(&product, row, column, 1, bytes);
}

KERNEL static void multiply_16(const Product *product) {
    multiply(product, false);
}

KERNEL static void multiply_8(const Product *product) {
    multiply(product, true);
}

const Kernels *kernels_avx512(void) {
    static const Kernels kernels = {"avx512", multiply_16, multiply_8, ROW_KERNELS};
    bool supported = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                     __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
    return supported ? &kernels : NULL;
}
#endif
