/* ASOT's transport from rows to steps (Xu and Gould, 2024): unbalanced, and with a Gromov-
 * Wasserstein term that makes nearby rows agree. docs/methods/peers.md has the mathematics. */
#pragma once

#include "base/matrix.h"

typedef struct {
    float alpha;   /* share of the term for agreement; the rest is the cost's */
    float epsilon; /* weight of the entropy */
    float lambda;  /* weight that draws the steps to equal sizes */
    float rho;     /* weight that draws step k to the relative time k / K */
    float radius;  /* within which rows should agree, as a share of all rows */
} AsotOptions;

/* likeness, the cosines between rows and steps, and plan are rows x steps. Each row of the plan
 * sums to 1. */
bool asot_plan(Matrix plan, Matrix likeness, AsotOptions options, GError **error);
