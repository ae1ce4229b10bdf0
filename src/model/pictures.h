/* The emissions for a lone picture, which has no context and shows its scene. They are fitted to
 * rows as they are, so what differs between scenes counts as scatter. */
#pragma once

#include "model/emissions.h"

/* What a row shows. */
typedef struct {
    int label;
    float place;  /* its u; see Emissions */
    float weight; /* 0 leaves it out */
} Shown;

typedef struct {
    Matrix centre; /* one row */
    Matrix precision;
    Emissions emissions;
} PictureEmissions;

/* shown has one for each row. length is their weight in a segment. */
bool picture_emissions_fit(PictureEmissions *pictures, Matrix rows, const Shown *shown, int labels,
                           float length, GError **error);
void picture_emissions_clear(PictureEmissions *pictures);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PictureEmissions, picture_emissions_clear)

/* Draws each label's level toward the directions in which all levels differ, the more so the fewer
 * segments it has; counts has those. Most of a mean of ten pictures is their scenes. */
bool picture_emissions_shrink(PictureEmissions *pictures, const float *counts, GError **error);

/* Allocates the axes along which the labels' levels differ, most first, each scaled so that the
 * scatter along it is 1. spreads gets the levels' variance along each. */
bool picture_axes(const PictureEmissions *pictures, Matrix *axes, float *spreads, GError **error);

/* Fills the weights, and then the intercept, of a row's score for one label at one place: how many
 * deviations it lies along that mean. Scenes change its length more than its direction, so that is
 * all that counts. False, with zeros, for a label that was never shown. */
bool picture_scorer(const PictureEmissions *pictures, int label, float place, float *scorer);

/* cosines gets that of each of the rows with one, in the metric of the emissions. */
bool picture_cosines(const PictureEmissions *pictures, Matrix rows, const float *one,
                     float *cosines, GError **error);
