/* Matrices in JSON fixtures. */
#pragma once

#include "support/support.h"

/* The object's list of rows under that key, newly allocated; empty when the key is absent. */
Matrix json_matrix(const json_t *object, const char *key);
