/* The hidden Markov model: what is counted in recordings, and the model that the counts give. */
#pragma once

#include "learn/hmm/chain.h"

enum { TIME_BINS = 20 };

typedef struct {
    int states, stages;
    int width; /* of a cell's values */
} Shape;

/* Expected counts, as views into one row of floats so that tallies add and subtract as vectors. */
typedef struct {
    Matrix sums;         /* stages * states x width: of the cells' values */
    float *cells;        /* stages * states */
    Matrix moves;        /* states x states */
    float *first, *last; /* for each state: recordings that start in it, and end in it */
    Matrix times;        /* TIME_BINS x states: cells by how far into their recording they lie */
} Tally;

int tally_size(Shape shape);
Tally tally_at(float *row, Shape shape);
/* Adds all but the moves, from a recording's posterior (cells x stages * states). */
void tally_add(Tally tally, Matrix values, Matrix posterior);

/* The rows of Model.visits. */
enum { VISIT_LEAVE, VISIT_START, VISIT_END, VISIT_ROWS };

typedef struct {
    Shape shape;
    Matrix means;   /* stages * states x width */
    Matrix weights; /* the means times the precision that all states share */
    Matrix next;    /* states x states */
    Matrix visits;  /* VISIT_ROWS x states */
    Matrix times;   /* TIME_BINS x states: log odds of each state at that point of a recording */
} Model;

bool model_alloc(Model *model, Shape shape, GError **error);
void model_clear(Model *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Model, model_clear)

/* With shaped false, the stages of a state share one mean. length is the cells in a mean step. */
void model_estimate(Model *model, Tally tally, Matrix precision, bool shaped, float length);
void model_estimate_times(Model *model, Tally tally);
/* Allows only the order that rank gives, with skips. */
void model_impose_order(Model *model, const int *rank);

/* scores (cells x stages * states) gets weight times each log likelihood, less a term that is the
 * same for all stages and states, plus time_weight times the log odds of the time. */
void model_score(const Model *model, Matrix values, float weight, float time_weight, Matrix scores);
StagedChain model_chain(const Model *model);
