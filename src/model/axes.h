/* The directions in which recordings change alike. Plain principal axes also follow what is
 * peculiar to one recording, and a few labels cannot tell the two apart. */
#pragma once

#include "base/matrix.h"

/* sample has `each` rows for one recording after another, centred and scaled within each. axes
 * (allocated here) gets at most `count` rows, the most shared first, each the longer the more it is
 * shared. With one recording they are the principal axes. */
bool axes_fit(Matrix sample, int each, int count, Matrix *axes, GError **error);
