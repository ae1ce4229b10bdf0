/* A table of features in text, read line by line as it arrives. */
#pragma once

#include "features/recipe.h"
#include "formats/headings.h"
#include "media/inflow.h"

typedef struct {
    Inflow inflow;
    const Recipe *recipe;
    GString *text; /* that has come, from `used` on */
    size_t used;
    int line, cells;
    int *picks; /* each feature's cell; NULL until the first line has come */
    float *row; /* the latest; a missing value repeats the one before it */
    int clock;  /* the cell of the time, or -1 */
    TimeUnit unit;
    double stamp;   /* the latest time, as it was written */
    double seconds; /* from the row before to the latest; NAN where that is not known */
} RowFeed;

bool row_feed_open(RowFeed *feed, const char *source, bool follow, const Recipe *recipe, Job *job,
                   GError **error);
void row_feed_clear(RowFeed *feed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowFeed, row_feed_clear)

/* Fills `row`, or sets *ended. */
bool row_feed_next(RowFeed *feed, bool *ended, GError **error);
