/* From a stored model to the states of a new recording, and from cells back to rows. */
#pragma once

#include "learn/hmm/stored.h"

/* states is the number of the procedure's; any further one is background. */
bool decode_recording(const StoredHmm *stored, int states, Matrix features, Labelling *labelling,
                      GError **error);

/* posterior has a row for each cell, and place is as in Cells. */
void label_rows(Matrix posterior, const float *place, int states, Labelling *labelling);
