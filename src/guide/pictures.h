/* The moments that show a step best. */
#pragma once

#include "base/job.h"
#include "procedure/procedure.h"

typedef struct {
    const Recording *recording;
    double start, end; /* of the segment */
    double time;
    double rank; /* lower is more typical */
} Example;

/* For each step, a GArray of Example: the most typical moment of each recording that has pictures,
 * best first. */
GPtrArray *typical_examples_new(const Procedure *procedure, GError **error);

typedef struct {
    Example example;
    GBytes *jpeg; /* NULL when there is no picture */
    int width, height;
} Still;

void still_clear(Still *still);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Still, still_clear)

/* The frame at an example's time, within a square of that side. A recording that has moved gives
 * its thumbnail. */
bool still_take(Still *still, Example example, int side, Job *job, GError **error);

/* The picture that the user chose for a step, or else the sharpest frame near its most typical
 * moments. */
bool still_of_step(Still *still, const Procedure *procedure, int step, const GArray *examples,
                   int side, Job *job, GError **error);
