/* The sizes that a feature table may have, whatever its format. */
#pragma once

#include "base/limits.h"
#include "base/matrix.h"

/* Allocates a file's table, unless it is past the limits. */
static inline bool table_alloc(Matrix *table, const char *path, int rows, int cols,
                               GError **error) {
    if (rows > (cols > LIMIT_LONG_COLUMNS ? LIMIT_ROWS : LIMIT_TABLE_ROWS) || cols > LIMIT_COLUMNS)
        return fail(error, ERROR_LIMIT,
                    "%s has %d rows of %d columns, over the limit of %d rows of %d, or %d rows of "
                    "%d; split it, or "
                    "keep fewer features",
                    path, rows, cols, LIMIT_ROWS, LIMIT_COLUMNS, LIMIT_TABLE_ROWS,
                    LIMIT_LONG_COLUMNS);
    return matrix_alloc(table, rows, cols, error);
}
