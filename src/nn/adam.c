#include "nn/adam.h"

#include "math/vectorise.h"

#include <math.h>

static const float EPSILON = 1e-8F;
/* Added to each gradient. The moments of an idle weight would otherwise decay into denormal
 * numbers, which are many times slower. */
static const float LEAST_GRADIENT = 1e-17F;

Adam *adam_new(Parameters *parameters, float rate, GError **error) {
    float *moments = alloc_new(float, 2 * parameters->size, error);
    if (!moments)
        return NULL;
    Adam *adam = g_new(Adam, 1);
    *adam = (Adam){.rate = rate,
                   .beta1 = 0.9F,
                   .beta2 = 0.999F,
                   .parameters = parameters,
                   .mean = moments,
                   .square = moments + parameters->size};
    return adam;
}

void adam_free(Adam *adam) {
    if (adam)
        g_free(adam->mean);
    g_free(adam);
}

ALSO_FOR_AVX2 static void move(const Adam *adam, float *gradient) {
    float beta1 = adam->beta1, beta2 = adam->beta2, decay = adam->weight_decay;
    float rate = adam->rate / (1 - powf(beta1, (float)adam->steps));
    float unbias = 1 / (1 - powf(beta2, (float)adam->steps));
    float *values = adam->parameters->values, *mean = adam->mean, *square = adam->square;
    size_t size = adam->parameters->size;
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
        float slope = gradient[i] + decay * values[i] + LEAST_GRADIENT;
        mean[i] = beta1 * mean[i] + (1 - beta1) * slope;
        square[i] = beta2 * square[i] + (1 - beta2) * slope * slope;
        values[i] -= rate * mean[i] / (sqrtf(unbias * square[i]) + EPSILON);
        gradient[i] = 0;
    }
}

void adam_step(Adam *adam, float *gradient) {
    adam->steps++;
    move(adam, gradient);
}
