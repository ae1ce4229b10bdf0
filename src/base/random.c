#include "base/random.h"

#include <glib.h>
#include <math.h>

uint64_t random_bits(Random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

Random random_seeded(uint64_t seed, uint64_t stream) {
    Random random = {seed};
    random.state = random_bits(&random) ^ stream;
    random.state = random_bits(&random);
    return random;
}

double random_uniform(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * G_PI * random_uniform(random));
}

int random_below(Random *random, int bound) {
    return (int)(random_uniform(random) * bound);
}

void random_shuffle(Random *random, int *values, int count) {
    for (int i = count - 1; i > 0; i--) {
        int j = random_below(random, i + 1);
        int held = values[i];
        values[i] = values[j];
        values[j] = held;
    }
}
