/* From the odds of a deviation to its probability, and to whether it is stated. */
#pragma once

#include "review/deviations.h"

enum { MOST_DEMONSTRATIONS = 48 };

/* A finding whose truth is known, in a demonstration that the model had not seen. */
typedef struct {
    int demonstration;
    DeviationKind kind;
    double odds;
    bool right, edited;
} Attempt;

typedef struct {
    double false_alarms; /* the share of correct recordings that may fail */
    int held_out;        /* demonstrations that were tried */
    /* The share of them that had a false finding stated, and the share of made-up faults
     * that was found. NAN when none was tried. */
    double flagged, found;
    double offsets[DEVIATION_KINDS], slopes[DEVIATION_KINDS]; /* make the odds true ones */
    double least[DEVIATION_KINDS]; /* a finding with higher odds than this is stated */
} Thresholds;

/* Each demonstration that was tried has at least one attempt. strictness is from 0 to 1. */
Thresholds thresholds_fit(const GArray *attempts, double strictness);

/* The demonstrations that it takes to measure the share of false alarms. */
static inline int thresholds_need(const Thresholds *thresholds) {
    return (int)ceil(1 / thresholds->false_alarms - 1e-6) - 1;
}

double thresholds_probability(const Thresholds *thresholds, const Deviation *deviation);
bool thresholds_pass(const Thresholds *thresholds, const Deviation *deviation);
