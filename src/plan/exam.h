/* Scoring a planner on every window of some demonstrations. */
#pragma once

#include "plan/trained.h"

typedef struct {
    const Trained *trained;
    /* Its first steps are the planner's. Without observations, the planner is told each window's
     * first and last step. */
    const Demonstrations *truth;
    int horizon; /* there is a window of it */
    bool stills; /* each observation is cut down to its middle row */
    Job *job;
    const GPtrArray *tasks; /* the names of the truth's */
} Exam;

/* The metrics of eval/plans.h. */
json_t *exam_plans(const Exam *exam, GError **error);
json_t *exam_walks(const Exam *exam, GError **error);
