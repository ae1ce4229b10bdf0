/* A map of points in the plane that keeps neighbours together: exact t-SNE (van der Maaten and
 * Hinton, 2008). Time and memory grow with the square of the number of points. */
#pragma once

#include "base/job.h"
#include "base/matrix.h"

/* affinities (rows x rows) gets the joint probabilities P: symmetric, with the sum 1. Each point
 * has about `perplexity` neighbours. There are at least two points. */
void tsne_affinities(Matrix points, double perplexity, Matrix affinities);

/* gradient gets that of KL(P || Q) by the map (rows x 2), with P times `exaggeration`. */
void tsne_gradient(Matrix affinities, float exaggeration, Matrix map, Matrix gradient);

/* Allocates the map, rows x 2. It starts from the principal axes, so it needs no seed. */
bool tsne_map(Matrix points, Matrix *map, Job *job, GError **error);
