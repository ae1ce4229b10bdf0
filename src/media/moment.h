/* A moment to show to a person. It borrows everything. */
#pragma once

#include "base/recording.h"

typedef struct {
    const Recording *recording;
    double time;         /* NAN for a picture, or a recording taken whole */
    const char *caption; /* may be NULL */
} Moment;

/* Its time, or the middle of a recording that is taken whole. */
static inline double moment_time(Moment moment) {
    return isnan(moment.time) ? (moment.recording->start + moment.recording->end) / 2 : moment.time;
}
