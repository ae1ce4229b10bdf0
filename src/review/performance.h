/* The performance that is under way: what has been done, what may be wrong, and when it is over. */
#pragma once

#include "model/filter.h"
#include "review/tracking.h"

/* What the tracker makes of one cell. Times are seconds. */
typedef struct {
    double time, seconds; /* its end, and its length */
    int step;             /* that is given, or ROW_BACKGROUND */
    double since;
    const Belief *beliefs; /* NULL for a cell that shows nothing of the task */
    double effort;
} TrackedCell;

typedef struct {
    /* Is told again at every cell, as the odds change. Returns whether it has been stated. */
    bool (*suspect)(void *data, Deviation deviation, double since);
    void (*begun)(void *data);
    void (*finished)(void *data, double start, double end, double seen);
    void *data;
} PerformanceListener;

typedef struct Performance Performance;

Performance *performance_new(const Tracking *tracking, PerformanceListener listener);
void performance_free(Performance *performance);

void performance_add(Performance *performance, TrackedCell cell);
/* Some time went unseen, so the steps before the next one that is seen may have been done. */
void performance_interrupt(Performance *performance);
/* Finishes it if all its steps are done. One that is cut short is no fault. */
void performance_end(Performance *performance, double time);

bool performance_is_open(const Performance *performance);
/* Seconds of background or stillness, up to now. */
double performance_idle(const Performance *performance);
/* The share of the task that is done; see review/progress.h. */
double performance_progress(const Performance *performance);
double performance_step_progress(const Performance *performance, int step);
bool performance_has(const Performance *performance, int step);
/* Whether the rules let a step follow the one that is given now, which may be ROW_BACKGROUND. */
bool performance_allows_next(const Performance *performance, int given, int step);
/* For filter_advance. */
const float *performance_favour(const Performance *performance);
