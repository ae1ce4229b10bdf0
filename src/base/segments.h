/* Rows of (recording, start, end, step): our results, and users' labels. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define BACKGROUND "background"
/* Rows that lie closer than this many seconds touch. */
#define TOUCHING 2e-3

typedef struct {
    const char *recording;
    double start, end; /* seconds as a player shows them; the end is exclusive */
    const char *step;
    double confidence; /* NAN when there is none: the row is the user's word */
    int line;          /* in the file that it was read from, or 0 */
    const char *notes; /* its cells in the user's own columns, as a JSON object's text; or NULL */
} Segment;

typedef struct {
    Segment *rows;
    int count;
    int capacity;
    GStringChunk *names; /* equal names in one table are the same pointer */
} Segments;

Segments *segments_new(void);
void segments_free(Segments *segments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Segments, segments_free)

/* Appends a row, with its own copy of the names. */
bool segments_add(Segments *segments, Segment row, GError **error);
/* The table's own copy of a name, for changing a row in place. */
const char *segments_name(Segments *segments, const char *name);

/* Groups the rows by recording, in order of first appearance, and each group by time. */
void segments_sort(Segments *segments);

/* One recording's rows, as a view into a sorted table. */
typedef struct {
    const Segment *rows;
    int count;
} SegmentRun;

/* `for (SegmentRun run = {0}; segments_next_run(segments, &run);)` visits each recording. */
bool segments_next_run(const Segments *segments, SegmentRun *run);
SegmentRun segments_of(const Segments *segments, const char *recording);
/* The same without a search, for a table that is asked often. Free it with g_hash_table_unref. */
GHashTable *segments_index_new(const Segments *segments);
SegmentRun segments_indexed(GHashTable *index, const char *recording);
/* When the last of its rows ends; 0 without any. */
double segment_run_end(SegmentRun run);

bool segment_is_background(const Segment *segment);

static inline bool segment_is_guess(const Segment *segment) {
    return !isnan(segment->confidence);
}

/* [{"recording", "start", "end", "step", "confidence"}] */
json_t *segments_to_json(const Segments *segments);
