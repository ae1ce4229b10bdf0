/* From a study to a fitted model: chooses between the searches, brings in the user's labels, and
 * refines the result on all studied recordings. */
#pragma once

#include "learn/hmm/model.h"
#include "learn/hmm/study.h"

/* The model has problem->states states, and one more if the user labelled background. posterior
 * gets a row for each cell of the study's corpus, and a column for each of them. */
bool discover_states(const Study *study, const SegmentProblem *problem, Model *model,
                     Matrix *posterior, GError **error);
