/* What the commands of planning share. */
#pragma once

#include "api/loading.h"
#include "media/moment.h"
#include "plan/trained.h"

/* A procedure with its planner. */
typedef struct {
    Reader reader;
    Trained *trained;
} Planning;

bool planning_open(Planning *planning, Call *call, GError **error);
void planning_clear(Planning *planning);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Planning, planning_clear)

/* Tells the caller, and appends the sentence to the array `warnings`. */
void planning_warn(Call *call, json_t *warnings, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* An observation as a planner sees it and as a page shows it. */
typedef struct {
    Observation observation;
    Moment moment;
} Sight;

/* Warns about one that the planner cannot be trusted on. */
bool planning_observe(Planning *planning, Call *call, const char *text, Sight *sight,
                      json_t *warnings, GError **error);

/* The rows of the option "labels", checked against the recordings unless there are none. Rows of
 * other recordings are passed over. */
Segments *planning_labels(const Call *call, const GPtrArray *recordings, GError **error);
