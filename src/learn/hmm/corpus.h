/* The cells of several recordings, end to end. A labelling of a corpus is an int for each cell:
 * a state, or NO_STATE. */
#pragma once

#include "base/matrix.h"

enum { NO_STATE = -1 };

typedef struct {
    int count;
    int *first;     /* each recording's first cell, and then the number of cells */
    Matrix values;  /* a row for each cell */
    int looks;      /* the leading columns of values that are looks */
    float length;   /* cells in a step of average length */
    float *novelty; /* for each cell */
    float *time; /* for each cell: the share of its recording's time that lies before its middle */
} Corpus;

/* sizes has the cells of each recording. Values start at 0, and novelty at 1. */
bool corpus_alloc(Corpus *corpus, const int *sizes, int count, int width, GError **error);
void corpus_release(Corpus *corpus);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Corpus, corpus_release)

static inline int corpus_size(const Corpus *corpus, int recording) {
    return corpus->first[recording + 1] - corpus->first[recording];
}

/* A view of the first recordings, at most that many; it owns nothing. */
Corpus corpus_head(const Corpus *corpus, int most);

/* A labelling in which every cell has NO_STATE. */
int *corpus_labels_new(const Corpus *corpus, GError **error);
/* Cuts each recording into equal parts. */
void corpus_split_equally(const Corpus *corpus, int states, int *labels);

/* whitening (width x width, allocated here) maps values so that their scatter around their own
 * state's mean is round: white = values * whitening'. shrink, from 0 to 1, is how far that scatter
 * is first drawn toward a sphere. With labels NULL, it is the scatter of all values. */
bool corpus_whitening(const Corpus *corpus, const int *labels, int states, float shrink,
                      Matrix *whitening, GError **error);
/* The values so mapped. */
bool corpus_whiten(const Corpus *corpus, const int *labels, int states, float shrink, Matrix *white,
                   GError **error);
