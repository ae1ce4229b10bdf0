/* The sizes that a feature table may have, whatever its format. */
#pragma once

#include "base/limits.h"
#include "base/matrix.h"

/* Allocates a file's table, unless it is past the limits. */
static inline bool table_alloc(Matrix *table, const char *path, int rows, int cols,
                               GError **error) {
    if (rows > LIMIT_ROWS || cols > LIMIT_COLUMNS)
        return fail(error, ERROR_LIMIT,
                    "%s has %d rows of %d columns, over the limit of %d rows of %d; split it, or "
                    "keep fewer features",
                    path, rows, cols, LIMIT_ROWS, LIMIT_COLUMNS);
    return matrix_alloc(table, rows, cols, error);
}
