/* A segmenter finds states that recordings share, and gives one to each row. */
#pragma once

#include "base/constraints.h"
#include "base/job.h"
#include "base/settings.h"
#include "base/tensors.h"

/* What a search made of the recordings. If they share nothing, time alone gave the states. */
typedef enum { IN_ANY_ORDER, IN_ORDER, NOTHING_SHARED } Finding;

typedef struct {
    int count;
    const Matrix *features; /* for each recording: its embedding, or its reduced features */
    double rate;            /* rows a second */
    int states;
    /* NULL, or one for each recording. It only says which to study, and what is not foreign. */
    const Constraints *constraints;
    const Settings *settings; /* "seed", and its own table's */
    Job *job;
    Finding *finding; /* may be NULL; a first guess sets it */
    Matrix axes;      /* may be empty; the step model's, in which the features are best compared */
} SegmentProblem;

typedef struct {
    const char *name;
    const Setting *settings; /* named "NAME.*"; may be NULL */
    /* Adds tensors named "NAME.*" to the model, and fills one allocated labelling a recording. */
    bool (*fit)(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                GError **error);
    /* Fills the allocated labelling of a new recording. May be called from several threads.
     * Without it the segmenter gives only a first guess, of some recordings, and the step model
     * does the rest. */
    bool (*apply)(const Tensors *model, const Settings *settings, int states, Matrix features,
                  Labelling *labelling, GError **error);
} Segmenter;

extern const Segmenter hmm_segmenter, graphcut_segmenter, kmeans_segmenter, subset_segmenter,
    asot_segmenter, equal_segmenter, random_segmenter;
