/* The first rows of a table, split by one delimiter. */
#pragma once

#include "formats/tables/layout.h"

typedef struct {
    CsvRow row; /* owns its cells */
    CellKind *kinds;
    bool comment;
} SampledRow;

static inline SampledRow *sampled_at(const GArray *rows, int index) {
    return &g_array_index(rows, SampledRow, index);
}

/* Fills the layout's names from the sampled rows above the one at first. */
void table_layout_name_columns(TableLayout *layout, const GArray *rows, int first);
