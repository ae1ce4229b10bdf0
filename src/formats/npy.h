/* NumPy's .npy files, as matrices. */
#pragma once

#include "base/matrix.h"

/* The shape that npy_read would give, from the header alone. A vector is one column, and axes
 * after the first are joined into the columns. */
bool npy_shape(const char *path, int *rows, int *cols, GError **error);

/* Floats of 16, 32 or 64 bits, integers or booleans, in any memory and byte order. With
 * transposed, the file's columns become the rows. NaN and infinity are errors. */
bool npy_read(const char *path, bool transposed, Matrix *matrix, GError **error);

/* As float32. */
bool npy_write(const char *path, Matrix matrix, GError **error);
/* Adds rows to what npy_write wrote. It works in place, so use it on a file that lies aside. */
bool npy_append(const char *path, int rows_before, Matrix more, GError **error);
