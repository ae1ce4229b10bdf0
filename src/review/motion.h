/* How a recording's features change, which tells reaching from pulling back. */
#pragma once

#include "base/matrix.h"

/* motion has as many rows as features, and takes their first motion.cols columns. Each row gets
 * the direction of change around it: near unit length, and fading to 0 where nothing moves. */
bool motion_directions(Matrix motion, Matrix features, GError **error);

/* joined (allocated here) gets each row of left, then weight times that of right. */
bool matrix_join(Matrix *joined, Matrix left, Matrix right, float weight, GError **error);

/* view (allocated here, twice as wide) gets unit rows of looks and motion, whose product says how
 * well two moments match. centre is the scene without the action; NULL takes the mean. */
bool matching_view(Matrix *view, Matrix features, const float *centre, GError **error);
