/* Segments as a scorer sees them: one class at every moment, background included. */
#pragma once

#include "base/segments.h"

/* Step names, numbered in order of first use. The names belong to the segments. */
typedef struct {
    GPtrArray *names;
    GHashTable *numbers;
} Classes;

Classes classes_new(void);
void classes_clear(Classes *classes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Classes, classes_clear)

/* A name's number, or -1. */
int classes_find(const Classes *classes, const char *name);

typedef struct {
    double start, end;
    int class;
} Stretch;

/* Of Stretch: the rows clipped to the time from first to last, with background in the gaps and
 * equal neighbours joined. Where rows overlap, the earlier start wins. */
GArray *timeline_new(SegmentRun run, double first, double last, Classes *classes);

static inline double stretch_overlap(Stretch a, Stretch b) {
    return fmax(0, fmin(a.end, b.end) - fmax(a.start, b.start));
}

/* The seconds that each predicted class shares with each true one. */
typedef struct {
    int found, real;  /* the numbers of predicted and of true classes */
    double *seconds;  /* found x real */
    double *of_found; /* the sums of rows */
    double *of_real;  /* the sums of columns */
    int *meaning;     /* the true class of each predicted one, or -1 */
} Confusion;

bool confusion_alloc(Confusion *confusion, const Classes *found, const Classes *real,
                     GError **error);
void confusion_clear(Confusion *confusion);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Confusion, confusion_clear)

void confusion_add(Confusion *confusion, const GArray *predicted, const GArray *truth);
/* Sets the meanings, one to one, so that most time is right. */
bool confusion_match(Confusion *confusion, GError **error);

static inline double confusion_at(const Confusion *confusion, int found, int real) {
    return confusion->seconds[(size_t)found * confusion->real + real];
}
