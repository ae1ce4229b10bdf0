/* The course of a recording: which step is being done or undone at each row, and how briskly. */
#pragma once

#include "base/labelling.h"
#include "model/model.h"
#include "review/reference.h"

/* Trembling and noise are activity within the near reach, but not within this many times that. */
enum { WIDE_REACHES = 3 };

typedef struct {
    double activity[2]; /* near and wide */
    double effort;      /* summed over a recording that has the step */
} Usual;

/* What is usual in a procedure's recordings. It borrows the reference and the model. */
typedef struct {
    Reference reference;
    const StepModel *model;
    int reach;    /* of activity, in rows */
    Usual *usual; /* for each step, and last for a whole recording */
    bool *before; /* task_graph_closure_new */
} Pace;

bool pace_measure(Pace *pace, Reference reference, const StepModel *model, GError **error);
void pace_clear(Pace *pace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pace, pace_clear)

/* From next to 0 where the work stalls to 1 where it goes on. Given each row's step, it is
 * measured against what is usual in that, so that waiting can be work too. */
double *effort_new(const Pace *pace, Matrix features, const int *steps, GError **error);
/* That of one row, from its activities. */
double effort_of(const Pace *pace, int step, double near, double wide);

typedef struct {
    Labelling steps; /* the segments', except where the work runs backwards */
    bool *backwards;
    double *effort;
    Resemblance resemblance;
} Course;

bool course_follow(Course *course, const Pace *pace, const Recording *recording, SegmentRun run,
                   GError **error);
void course_clear(Course *course);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Course, course_clear)
