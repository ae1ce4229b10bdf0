/* An order of recordings that follows from their content, so that the order and the names of their
 * files change nothing. */
#pragma once

#include "base/matrix.h"

/* The indices of the matrices. The order is unrelated to their lengths, and rounding in their
 * values hardly ever changes it. */
int *content_order_new(const Matrix *matrices, int count);
