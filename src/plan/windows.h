/* What planners learn from: actions in the order that they were done, and windows of them. */
#pragma once

#include "plan/observation.h"

/* The two ends of an action: where a start is seen, and where a goal is. */
typedef enum { OPENING, CLOSING, SIDES } Side;

/* One segment that is not background. */
typedef struct {
    int step, recording, task;
    int remaining; /* actions from this one to its recording's last, this one included */
    double start, end;
    Observation opening, closing; /* the observations at its two ends */
    const Recording *source;      /* in training, where there are recordings; otherwise NULL */
} Action;

typedef struct {
    int count;
    Action *actions; /* recording by recording, in time order */
    int steps, recordings, tasks;
    int width;     /* columns of an observation; 0 when there are labels alone */
    bool pictures; /* whether every observation has a picture */
    /* Rows 2 i and 2 i + 1 are the states at the two ends of action i: the means of its
     * observations, or of the user's own state features. They are for training only. */
    Matrix states;
    double span; /* the seconds of an observation */
} Demonstrations;

/* The actions from first to first + horizon - 1, all of one recording. Any part of a window is a
 * window too, which is all that hindsight relabelling needs. */
typedef struct {
    int first, horizon;
} Window;

/* An array of Window: all that have from shortest to longest actions. */
GArray *windows_new(const Demonstrations *shown, int shortest, int longest);

/* Allocates a row for each observation, numbered as by window_state: its mean. */
bool demonstrations_means(const Demonstrations *shown, Matrix *means, GError **error);
/* The most actions that one recording has. */
int demonstrations_longest(const Demonstrations *shown);

/* Whether any recording does step `first` and, from there on, step `last`. */
bool demonstrations_lead(const Demonstrations *shown, int first, int last);

/* The task whose recordings do the most of these steps, and do them most often. */
int demonstrations_task_of(const Demonstrations *shown, const int *steps, int count);

/* Both allocate steps x steps. The first counts how often the column's step comes within `reach`
 * actions after the row's, each time by 1 / lag. The second is the chance that it comes next. */
bool demonstrations_pairs(const Demonstrations *shown, int reach, Matrix *counts, GError **error);
bool demonstrations_successors(const Demonstrations *shown, Matrix *chances, GError **error);

/* t is from 0 to horizon - 1. */
static inline int window_step(const Demonstrations *shown, Window window, int t) {
    return shown->actions[window.first + t].step;
}

/* t is from 0, the start, to horizon, the goal. Observation t opens action t. */
static inline Observation window_observation(const Demonstrations *shown, Window window, int t) {
    return t < window.horizon ? shown->actions[window.first + t].opening
                              : shown->actions[window.first + t - 1].closing;
}

/* The row of `states` that goes with observation t. It also numbers the observations, from 0 to
 * 2 * count - 1, for those who keep something for each. */
static inline int window_state(Window window, int t) {
    return 2 * (window.first + t) - (t == window.horizon);
}

static inline Observation demonstrations_observation(const Demonstrations *shown, int state) {
    return state % 2 ? shown->actions[state / 2].closing : shown->actions[state / 2].opening;
}

/* What that observation shows, from 0 to SIDES * steps - 1: one end of one step. */
static inline int demonstrations_label(const Demonstrations *shown, int state) {
    return SIDES * shown->actions[state / 2].step + state % 2;
}
