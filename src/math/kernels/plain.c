/* Plain C, for any processor. The other sets are tested against this one. */
#define KERNEL
#include "math/kernels/rounding.h"

/* Sums are unsigned so that they may wrap on the way, as they do in a vector register. */
static void panel_16(const Product *product, int row, int column) {
    const int16_t *a = (const int16_t *)whole_row(&product->rows, row);
    const int16_t *b = (const int16_t *)whole_column(&product->columns, column);
    uint32_t sums[LANES] = {0};
    for (int word = 0; word < product->rows.words; word++, a += 2, b += 2 * LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            sums[l] += (uint32_t)(a[0] * b[2 * l]) + (uint32_t)(a[1] * b[2 * l + 1]);
    finish_lanes(product, row, column, (const int32_t *)sums);
}

static void panel_8(const Product *product, int row, int column) {
    const uint8_t *a = whole_row(&product->rows, row);
    const int8_t *b = (const int8_t *)whole_column(&product->columns, column);
    int32_t sums[LANES];
    for (int l = 0; l < LANES; l++)
        sums[l] = -product->rows.zero[row] * product->columns.sum[column + l];
    for (int word = 0; word < product->rows.words; word++, a += 4, b += 4 * LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            sums[l] +=
                a[0] * b[4 * l] + a[1] * b[4 * l + 1] + a[2] * b[4 * l + 2] + a[3] * b[4 * l + 3];
    finish_lanes(product, row, column, sums);
}

static void multiply(const Product *product, void (*panel)(const Product *, int, int)) {
    for (int column = 0; column < product->columns.count; column += LANES)
        for (int row = 0; row < product->rows.count; row++)
            panel(product, row, column);
}

static void multiply_16(const Product *product) {
    multiply(product, panel_16);
}

static void multiply_8(const Product *product) {
    multiply(product, panel_8);
}

const Kernels *kernels_plain(void) {
    static const Kernels kernels = {"plain", multiply_16, multiply_8, ROW_KERNELS};
    return &kernels;
}
