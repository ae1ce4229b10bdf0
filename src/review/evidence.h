/* What each moment of a recording says, by its looks and motion alone, about the step being done.
 */
#pragma once

#include "review/looks.h"
#include "review/visits.h"

/* rows (allocated here) is the recording as it is judged: at the rules' rate, with its motion. */
bool evidence_rows(const Rules *rules, const Recording *recording, Matrix *rows, GError **error);

/* Of Example: such rows and their classes, for at most that many demonstrations. */
GArray *evidence_examples_new(const Rules *rules, int most, GError **error);
bool evidence_fit(Looks *looks, const Rules *rules, const Example *examples, int count,
                  GError **error);

typedef struct {
    Matrix scores;   /* as visits_read takes them */
    Matrix likeness; /* one column: each row's to its best class, with 1 for a usual row */
    float clarity;   /* the cosine of a usual row with its best class */
    float tempo;     /* see VisitOptions */
} Evidence;

typedef struct {
    float least_clarity; /* a recording with less is measured against this */
    bool cyclic;
} EvidenceOptions;

bool evidence_measure(Evidence *evidence, const Looks *looks, const Rules *rules, Matrix rows,
                      EvidenceOptions options, GError **error);
void evidence_clear(Evidence *evidence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)
