/* Ways to look at the rows of many recordings, which the head and the segmenters share. */
#pragma once

#include "base/matrix.h"
#include "base/random.h"

/* L: the mean number of rows in a recording, over the number of steps. */
float mean_step_rows(const Matrix *features, int count, int steps);

/* Allocates a copy whose mean row is zero. */
bool centre_recording(Matrix features, Matrix *centred, GError **error);

/* A random row from one of that many equal stretches of the rows. */
int64_t row_in_stretch(int stretch, int stretches, int64_t rows, Random *random);

/* Allocates up to `most` rows, spread evenly over all recordings. */
bool sample_rows(const Matrix *features, int count, int most, Matrix *sample, GError **error);
