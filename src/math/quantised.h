/* Matrix products in whole numbers. Each row and each column has a scale of its own.
 *
 * With 16 bits, a vector is scaled to a length of at most 46,000. No product of two can then pass
 * 2^31, and a typical number keeps 11 to 13 bits. With 8 bits, it is scaled to fill their range. */
#pragma once

#include "base/arena.h"
#include "base/matrix.h"
#include "math/kernels/kernels.h"

/* The most numbers in a vector. Sums of 8-bit products stay well within 32 bits. */
enum { QUANTISED_DEPTH = 1 << 14 };

typedef struct {
    const Kernels *kernels;
    int bits; /* 8 or 16 */
} Arithmetic;

/* It has room for rows up to the next multiple of TILE_ROWS, so it can take a product. */
bool arena_matrix(Arena *arena, Matrix *matrix, int rows, int cols, GError **error);

/* Room for count vectors of depth numbers. It can be filled again with fewer or shorter ones. */
bool whole_rows_alloc(WholeRows *rows, int count, int depth, Arena *arena, GError **error);
bool whole_columns_alloc(WholeColumns *columns, Arithmetic arithmetic, int count, int depth,
                         Arena *arena, GError **error);

/* Sets one vector from depth floats, a multiple of LANES, and makes it the last. */
void whole_rows_put(WholeRows *rows, Arithmetic arithmetic, int row, const float *values,
                    int depth);
void whole_columns_put(WholeColumns *columns, Arithmetic arithmetic, int column,
                       const float *values, int depth, float bias);

/* Quicker ways to the same numbers of 16 bits. They leave the columns' biases as they are. */
void whole_rows_fill_16(WholeRows *rows, const Kernels *kernels, Floats values);
/* A column for each of the values' columns, padded with zeros. */
void whole_columns_fill_16(WholeColumns *columns, const Kernels *kernels, Floats values);
/* Each row becomes a column, from that one on. */
void whole_columns_from_rows_16(WholeColumns *columns, int first, WholeRows rows);

/* Both operands must have been put with this arithmetic and one depth. */
void whole_multiply(Arithmetic arithmetic, Product product);
