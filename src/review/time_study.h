/* How long performances and their steps take. */
#pragma once

#include "base/graph.h"
#include "base/recording.h"

/* Each recording counts as one cycle, and a step's time in it is the sum of its segments there.
 * All times are seconds. A SPREAD is {"count", "mean", "deviation", "least", "low_quartile",
 * "median", "high_quartile", "most"}, whose values are null when count is 0.
 *
 *     {"resolution": the longest time between two samples,
 *      "cycles": [{"recording", "start", "end", "duration", "idle", "steps": [time of each],
 *                  "unsure": [step whose time rests on unsure guesses], "odd": [reason],
 *                  "columns": {heading in its list: text}}],
 *      "cycle_time": SPREAD, "idle": SPREAD within cycles,
 *      "between": SPREAD of the pauses between cycles that follow each other in one file,
 *      "fastest": recording, "slowest": recording, "most_variable": step or null,
 *      "steps": [{"name", "value", "time": SPREAD over the cycles that have it,
 *                 "fastest": {"recording", "start", "end"} or null, "slowest": the same}]} */
json_t *time_study_new(const TaskGraph *graph, const GPtrArray *recordings,
                       const Segments *segments, GError **error);

/* A row for each cycle with a column for each step, then a row for each statistic. */
char *time_study_to_csv(const json_t *study);
