/* Numbers and times as people write them. */
#pragma once

#include "base/error.h"

/* With a decimal point or comma. Thousands may be marked where that leaves no doubt: 1,234.5 or
 * 1 234, while 1,234 is read as a fraction. "nan" and "inf" are numbers here. */
bool number_parse(const char *text, double *value);

/* The number's decimal mark, or 0. *doubtful says that it might mark thousands, as in 1,234. */
char number_decimal_mark(const char *text, bool *doubtful);

/* 72.5, "72.5 s", 1:12.5 or 0:01:12.5, in seconds. */
bool seconds_parse(const char *text, double *seconds);

/* That many whole numbers, from 0 to LIMIT_PIXELS, between any of the separators: 640x480. */
bool whole_numbers_parse(const char *text, const char *separators, int count, int *values);
