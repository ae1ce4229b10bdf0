/* A loss judges a pair of clips by the distances between their embedded rows. A new one is one
 * file, and one row in losses.c. */
#pragma once

#include "base/settings.h"
#include "nn/tape.h"

/* Squared distances between rows of unit length, so from 0 to 4, and the loss's slope for each. */
typedef struct {
    Matrix value, slope;
} Distances;

/* A clip is a few rows of one recording, in time order. Clip X has N rows and clip Y has M. */
typedef struct {
    Distances between;   /* N x M */
    Distances within[2]; /* N x N and M x M */
    int number;          /* how many pairs training has seen before this one */
    const Settings *settings;
    Tape *tape; /* for working memory */
    /* What opel_plan has found for this pair, for the losses that share it; empty until then. */
    Matrix plan;
    double objective;
} ClipPair;

typedef struct {
    const char *name;
    const Setting *settings; /* the first is its weight in a sum */
    /* Adds weight times the loss to *value, and weight times its slopes to the pair's. It may be
     * called from several threads, each with its own pair. */
    bool (*add)(ClipPair *pair, float weight, double *value, GError **error);
} Loss;

extern const Loss transport_loss, cidm_loss, inter_loss, tcc_loss, dtw_loss;
