/* The effort of review/course.h, measured from earlier rows alone. */
#pragma once

#include "review/course.h"

/* Effort below this is stillness. */
#define EFFORT_STILL 0.25

typedef struct {
    const Pace *pace;
    int columns, size;
    int64_t rows;
    double *sums; /* a ring of the running sums after each of the last `size` rows */
} EffortMeter;

bool effort_meter_start(EffortMeter *meter, const Pace *pace, int columns, GError **error);
void effort_meter_clear(EffortMeter *meter);

/* The effort at a row, against what is usual in that step, or below 0 in a whole recording. */
double effort_meter_add(EffortMeter *meter, const float *row, int step);
