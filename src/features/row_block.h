/* A long recording's features may not fit in memory, so they travel a block of rows at a time. */
#pragma once

#include "base/matrix.h"

typedef struct {
    Matrix rows;      /* a view */
    int first, total; /* among the recording's rows */
} RowBlock;

/* Gets a recording's blocks in order. */
typedef bool (*BlockVisitor)(RowBlock block, void *data, GError **error);
