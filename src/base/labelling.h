/* Between segments, which have times and names, and labellings, which have rows and indexes. */
#pragma once

#include "base/graph.h"
#include "base/recording.h"

/* Flattens one recording's segments onto its rows: the earlier start wins. Rows in no segment,
 * or in one whose step the graph lacks, get `gap` (ROW_BACKGROUND or ROW_UNKNOWN). */
bool labelling_from_segments(Labelling *labelling, const Recording *recording, SegmentRun run,
                             const TaskGraph *graph, int gap, GError **error);

/* Appends a segment for each run of one step, with the mean confidence of its rows. */
bool labelling_to_segments(const Labelling *labelling, const Recording *recording,
                           const TaskGraph *graph, Segments *segments, GError **error);

/* The row after the run of one step that starts at `first`. */
int labelling_run_end(const Labelling *labelling, int first);
