/* What each part of each step looks like: class means with one shared covariance. */
#pragma once

#include "review/reference.h"

typedef struct {
    Matrix rows;
    int *classes; /* for each row; a negative one is left out */
} Example;

typedef struct {
    Matrix centre;    /* one row: the mean of the class means */
    Matrix whitening; /* after it, rows scatter alike in all directions around their class */
    Matrix means;     /* whitened, one row a class; zeros for a class with no rows */
    float *counts;    /* the rows of each class */
    /* How far recordings lie from each other, as a share of that plus how far classes do. */
    float scene_share;
} Looks;

typedef struct {
    int classes;
    /* Whether each recording has an offset of its own, which whoever applies it fits again. */
    bool offsets;
    float shrinkage; /* of the covariance, toward a multiple of the identity */
} LooksOptions;

bool looks_fit(Looks *looks, const Example *examples, int count, LooksOptions options,
               GError **error);
void looks_clear(Looks *looks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Looks, looks_clear)

/* whitened is allocated here. */
bool looks_whiten(const Looks *looks, Matrix rows, Matrix *whitened, GError **error);

/* Gives the example's rows, which share a demonstration's time evenly, their classes:
 * step * parts + the part of its segment that the row lies in. Background is steps * parts. */
bool example_classify(Example *example, Reference reference, const Recording *recording, int parts,
                      GError **error);

/* An array of Example that owns their rows and classes. */
GArray *examples_new(void);
