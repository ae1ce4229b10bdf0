/* Stretches that have nothing to do with the task. They are found before any step is, from the
 * features as they are, because they would distort a recording's mean and claim a step. */
#pragma once

#include "base/constraints.h"

/* A recording without its foreign stretches. */
typedef struct {
    Matrix features;
    const bool *left_out; /* for each row, or NULL; some row is kept */
} TaskRows;

/* Moments spread evenly over a few recordings. */
typedef struct {
    Matrix rows;  /* the same number for each recording, one recording after another */
    int count;    /* of recordings */
    float spread; /* the usual squared distance between two moments of one recording */
} Landmarks;

/* Takes the first few of the recordings. */
bool landmarks_fit(Landmarks *landmarks, const Matrix *features, int count, GError **error);
void landmarks_clear(Landmarks *landmarks);

/* A flag for each row; most are false. own is the recording's index among those that the
 * landmarks were fitted to, or -1. What the user calls a step is not foreign; constraints may be
 * NULL. distance, unless NULL, gets the usual row's squared distance to the nearest landmark. */
bool *foreign_rows_new(const Landmarks *landmarks, Matrix features, int own,
                       const Constraints *constraints, float *distance, GError **error);

/* Whether one row lies as far from all landmarks as a foreign part does, where the usual row lies
 * at that squared distance from the nearest. */
bool landmarks_are_far(const Landmarks *landmarks, float usual, const float *row);
