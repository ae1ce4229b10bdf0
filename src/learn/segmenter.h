/* A segmenter finds states that recordings share, and gives one to each row. */
#pragma once

#include "base/job.h"
#include "base/recording.h"
#include "base/settings.h"
#include "base/tensors.h"

typedef struct {
    int count;
    const Matrix *features; /* for each recording: its embedding, or its reduced features */
    double rate;            /* rows a second */
    int states;
    /* NULL, or for each recording what the user said of its rows: a state, ROW_BACKGROUND or
     * ROW_UNKNOWN. One with no rows is unlabelled. */
    const Labelling *known;
    const Settings *settings; /* "seed", and its own table's */
    Job *job;
} SegmentProblem;

typedef struct {
    const char *name;
    const Setting *settings; /* named "NAME.*"; may be NULL */
    bool takes_labels;       /* whether it uses `known` */
    /* Adds tensors named "NAME.*" to the model, and fills one allocated labelling a recording. */
    bool (*fit)(const SegmentProblem *problem, Tensors *model, Labelling *labellings,
                GError **error);
    /* Fills the allocated labelling of a new recording. May be called from several threads. */
    bool (*apply)(const Tensors *model, const Settings *settings, int states, Matrix features,
                  Labelling *labelling, GError **error);
} Segmenter;

extern const Segmenter hmm_segmenter, graphcut_segmenter, kmeans_segmenter, subset_segmenter,
    asot_segmenter, equal_segmenter, random_segmenter;
