/* The emissions for a lone picture, which has no context and shows its scene. They are fitted to
 * rows as they are, so what differs between scenes counts as scatter. */
#pragma once

#include "model/model.h"

enum { PHASES = 9 }; /* even parts of a segment, from its start to its end */

/* A recording, with the label of each row and its u (see Emissions). */
typedef struct {
    Matrix features;
    int *labels;
    float *places;
} Located;

/* u runs evenly through a segment's cells, and so partly by change. */
bool locate_rows(Located *located, const StepModel *model, Matrix features,
                 const Labelling *labelling, GError **error);
void located_clear(Located *located);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Located, located_clear)

typedef struct {
    Matrix centre; /* one row */
    Matrix precision;
    Emissions emissions;
} PictureEmissions;

bool picture_emissions_fit(PictureEmissions *pictures, const Located *examples, int count,
                           int steps, GError **error);
void picture_emissions_clear(PictureEmissions *pictures);

/* posterior (labels x PHASES) gets the probability of each phase of each label, given one row. */
void picture_posterior(const PictureEmissions *pictures, const float *row, Matrix posterior);

/* cosines gets that of each of the rows with one, in the metric of the emissions. */
bool picture_cosines(const PictureEmissions *pictures, Matrix rows, const float *one,
                     float *cosines, GError **error);

static inline float place_of_phase(int phase) {
    return (2 * (float)phase + 1) / PHASES - 1;
}
