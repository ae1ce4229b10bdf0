/* Products and distances. BLAS runs on the calling thread, so results never depend on how many
 * threads there are. */
#pragma once

#include "base/matrix.h"

/* OpenBLAS's OpenMP build takes OpenMP's number of threads for its own, and sets it too. So while
 * this lives that number is 1 on the calling thread, and afterwards it is the host program's again.
 */
typedef struct {
    int threads; /* as it was */
} SerialBlas;

SerialBlas serial_blas_begin(void);
void serial_blas_end(SerialBlas *serial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SerialBlas, serial_blas_end)

typedef enum { AS_IS, TRANSPOSED } Transpose;

/* c = alpha * a * b + beta * c */
void matrix_multiply(Matrix c, float alpha, Matrix a, Transpose a_is, Matrix b, Transpose b_is,
                     float beta);

float vector_dot(const float *a, const float *b, int size);
float vector_squared_distance(const float *a, const float *b, int size);
/* y += scale * x */
void vector_add_scaled(float *y, float scale, const float *x, int size);
/* The index of the first largest value. */
int vector_argmax(const float *values, int size);
/* Turns scores into probabilities in place, and returns the log of their sum of exponentials. */
float vector_softmax(float *values, int size);

/* Scales each row to that length. A row of zeros stays as it is. */
void matrix_normalise_rows(Matrix matrix, float length);
/* mean gets the average of the rows. */
void matrix_mean_row(Matrix matrix, float *mean);
/* The mean squared length of the rows, as a scale: so 1 when they are all zero. */
float matrix_mean_square_length(Matrix matrix);
