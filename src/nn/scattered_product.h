/* A matrix product whose rows lie anywhere in memory, and may overlap. A convolution can then
 * work on an image's patches where they are: at our widths BLAS spends longer on copying them
 * than on multiplying. */
#pragma once

enum { SCATTERED_ROWS = 4, SCATTERED_COLS = 8 };

/* Row i starts at values + offsets[i]. */
typedef struct {
    float *values;
    const int *offsets;
} ScatteredRows;

/* out += a * b, where a is rows x depth and b is depth x cols. */
typedef struct {
    int rows, depth, cols; /* rows and cols are multiples of SCATTERED_ROWS and SCATTERED_COLS */
    ScatteredRows out, a, b;
    const int *a_columns; /* where each column lies in a row of a */
} ScatteredProduct;

void scattered_product_add(const ScatteredProduct *product);
