/* Centres for clusters of rows. The caller allocates centres, one row a cluster. There must be at
 * least one row; with fewer distinct rows than clusters, some centres repeat. */
#pragma once

#include "base/matrix.h"
#include "base/random.h"

/* k-means from k-means++ seeds: the tightest of that many tries. */
bool kmeans_fit(Matrix centres, Matrix rows, int tries, Random *random, GError **error);

/* Fuzzy c-means (Bezdek, 1981), from the centres given. fuzziness is above 1: near 1 this is
 * k-means, and at the usual 2 the memberships go flat in many dimensions. */
bool fuzzy_cmeans_refine(Matrix centres, Matrix rows, float fuzziness, GError **error);

/* memberships is rows x clusters, and each of its rows sums to 1. */
void fuzzy_memberships(Matrix memberships, Matrix rows, Matrix centres, float fuzziness);
