/* A folder may hold several numbered series of pictures side by side: frames and their flow, two
 * cameras, or a poster among them. */
#pragma once

#include "base/error.h"

/* Keeps the series that is the recording. Returns how many pictures went, and in *example a copy
 * of one's path, unless example is NULL. */
guint pictures_keep_one_series(GPtrArray *paths, char **example);

/* Whether a word names what tools derive from a recording: flow, depth, masks, timestamps. */
bool word_is_derivative(const char *word);
