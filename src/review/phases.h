/* The parts of steps, moved so that each is the same phase of the action in every demonstration.
 * Even shares of a segment are not, when one person dwells where another hurries. */
#pragma once

#include "review/looks.h"

/* phases (allocated here) gets a row for each class. The examples' rows are reduced features, and
 * their classes are moved. */
bool phases_learn(Matrix *phases, const Example *examples, int count, int classes, GError **error);

/* Moves one example's classes, and keeps their order. */
bool phases_assign(Matrix phases, const Example *example, GError **error);
