/* From the states that a search found to the user's steps. */
#pragma once

#include "learn/learn.h"

/* How many to search for: one more than the problem's when the user has shown background. */
int first_guess_states(const SegmentProblem *problem);

/* The labellings have `found` states, and get learned->states. A found state becomes the step that
 * the user's word mostly gives it, and is ROW_UNKNOWN where that is unclear. Those that the word
 * does not need become the outline's other steps, in its order, and then the unnamed states. */
bool first_guess_name(Learned *learned, int found, Knowledge knowledge, GError **error);

/* For features that show nothing of the steps. When no recording has the user's word, or one has
 * and is labelled throughout, time is all there is to go by: this gives the labellings that one's
 * steps at the same share of their time, and returns true. */
bool first_guess_by_time(Learned *learned, Knowledge knowledge);
