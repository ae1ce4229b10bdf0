/* How much a cell looks like each label. Cells scatter with one covariance around a mean that moves
 * through a segment: level + slope * u, with u from -1 at its start to 1 at its end. */
#pragma once

#include "model/tally.h"

/* The share of a mean that holds in another recording. At 1, the labels with the fewest examples
 * lie furthest from every new cell, and lose to the vaguest. */
static const float CARRIES_OVER = 0.6F;
/* Scatter is measured between means over this share of a step. A decision rests on many cells, so
 * what misleads it is slow scatter, such as one person's way of working, and not flicker. */
static const float SCATTER_SPAN = 0.25F;

typedef struct {
    Matrix means;   /* 2 labels x width: the levels, then the slopes */
    Matrix weights; /* the means times the precision */
} Emissions;

/* The tally's means (allocated here), as they are. length is the cells in an average step. */
bool emissions_means(Tally tally, float length, Matrix *means, GError **error);

/* The precision (allocated here) of a covariance, which is used up. */
bool emissions_precision(Matrix covariance, Matrix *precision, GError **error);

/* The means as they are expected in a recording that the tally has not counted. */
bool emissions_estimate(Emissions *emissions, Tally tally, Matrix precision, float length,
                        GError **error);
void emissions_clear(Emissions *emissions);

/* A cell's log likelihood ratio, against the mean of all cells, is level + slope * u less half
 * the slope's separation times u squared. This fills level and slope (cells x labels) with
 * `weight` times those terms. */
void emissions_score(const Emissions *emissions, Matrix values, float weight, Matrix level,
                     Matrix slope);
/* The squared Mahalanobis length of one row of the means. */
float emissions_separation(const Emissions *emissions, int row);
/* Its mean over the steps' levels; above 0. */
float emissions_usual_separation(const Emissions *emissions);
