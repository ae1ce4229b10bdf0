#include "nn/scattered_product.h"

#include "math/vectorise.h"

typedef float Lanes
    __attribute__((vector_size(SCATTERED_COLS * sizeof(float)), aligned(sizeof(float)), may_alias));

enum { WIDEST_TILE = 2 }; /* in Lanes; its sums then take half of AVX2's registers */

/* Inlined with a constant width, so that the sums stay in registers. */
static inline __attribute__((always_inline)) void add_tile(const ScatteredProduct *product, int row,
                                                           int col, int width) {
    Lanes sums[SCATTERED_ROWS][WIDEST_TILE] = {0};
    const float *a[SCATTERED_ROWS];
#pragma GCC unroll 4
    for (int i = 0; i < SCATTERED_ROWS; i++)
        a[i] = product->a.values + product->a.offsets[row + i];
    for (int k = 0; k < product->depth; k++) {
        const Lanes *b = (const Lanes *)(product->b.values + col + product->b.offsets[k]);
        int column = product->a_columns[k];
#pragma GCC unroll 4
        for (int i = 0; i < SCATTERED_ROWS; i++) {
            sums[i][0] += a[i][column] * b[0];
            if (width == WIDEST_TILE)
                sums[i][1] += a[i][column] * b[1];
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < SCATTERED_ROWS; i++) {
        Lanes *out = (Lanes *)(product->out.values + col + product->out.offsets[row + i]);
        out[0] += sums[i][0];
        if (width == WIDEST_TILE)
            out[1] += sums[i][1];
    }
}

ALSO_FOR_FMA static void add_tiles(ScatteredProduct product) {
    int col = 0;
    for (; col + WIDEST_TILE * SCATTERED_COLS <= product.cols; col += WIDEST_TILE * SCATTERED_COLS)
        for (int row = 0; row < product.rows; row += SCATTERED_ROWS)
            add_tile(&product, row, col, WIDEST_TILE);
    for (int row = 0; col < product.cols && row < product.rows; row += SCATTERED_ROWS)
        add_tile(&product, row, col, 1);
}

void scattered_product_add(const ScatteredProduct *product) {
    add_tiles(*product);
}
