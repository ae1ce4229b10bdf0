/* Expectation maximisation in which each recording is scored by a model of the others, so that
 * no state can live on one recording alone. */
#pragma once

#include "learn/hmm/corpus.h"
#include "learn/hmm/model.h"

typedef struct {
    int states, stages;
    bool shaped;  /* whether each stage has its own mean */
    bool ordered; /* whether states must keep the order that they start in */
    int rounds;
    /* How many independent cells a step of average length counts as. It moves from the first to
     * the second over the rounds: weak evidence lets boundaries travel far. */
    float first_evidence, evidence;
    float timing; /* the weight of where in a recording a state usually lies */
    float shrink; /* see corpus_whitening */
} EmOptions;

/* What em_run also gives, for each that is not NULL. */
typedef struct {
    int *stages;       /* for each cell */
    Matrix *posterior; /* cells x states */
} EmOutput;

/* Improves a labelling. Recordings that start with NO_STATE learn from the others. */
bool em_run(const Corpus *corpus, EmOptions options, int *labels, EmOutput output, GError **error);

/* The evidence of a step in the last rounds of a search. */
#define FINAL_EVIDENCE 5.0F
