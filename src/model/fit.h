/* Fitting the step model to the user's word and a first guess at the rest. */
#pragma once

#include "model/decode.h"

typedef enum {
    FIT_AS_GIVEN, /* the labellings are final */
    FIT_ONWARD,   /* they and the model are the last fit's, and one round takes in a little more */
    FIT_IN_FULL,
} FitEffort;

typedef struct {
    int count;
    const Matrix *features;
    int steps;
    const Constraints *constraints; /* NULL, or one for each recording */
    const GArray *outline;          /* NULL, or of int: steps in their usual order */
    FitEffort effort;
    Job *job;
    /* May be NULL. Is shown each recording's last decoding, from any thread. */
    void (*decoded)(void *data, int recording, const Decoding *decoding);
    void *data;
    /* NULL, or a second first guess. Both are fitted, and the one of more merit is kept. */
    const Labelling *rival;
} FitProblem;

/* How many things the user has said: segments, marks, and entries of transcripts. */
int fit_words(const FitProblem *problem);

/* Only the view, which needs neither steps nor a first guess. */
bool step_model_fit_view(StepModel *model, FitProblem problem, GError **error);

/* labellings has the first guess for each recording, with ROW_UNKNOWN where there is none, and
 * unless it is final gets the model's. A model that has a view keeps it. */
bool step_model_fit(StepModel *model, FitProblem problem, Labelling *labellings, GError **error);
