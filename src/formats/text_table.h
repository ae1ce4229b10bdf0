/* Feature tables as rows of numbers in text, as NumPy, pandas and spreadsheets save them. */
#pragma once

#include "base/matrix.h"

/* Whether the file starts with rows of numbers: not so a README, labels or a list. */
bool text_table_recognise(const char *path);

/* Spaces, tabs, commas or semicolons separate the numbers. Titles, a header and # comments are
 * passed over, as is a first column that the header shows to be an index or the time. With
 * transposed, the file's columns become the rows. NaN and infinity are errors. */
bool text_table_read(const char *path, bool transposed, Matrix *matrix, GError **error);
