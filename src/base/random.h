/* Seeded random numbers (SplitMix64) that are the same on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* Streams of one seed are independent: give one to each piece of parallel work. */
Random random_seeded(uint64_t seed, uint64_t stream);
uint64_t random_bits(Random *random);
double random_uniform(Random *random); /* in [0, 1) */
double random_normal(Random *random);
int random_below(Random *random, int bound);
void random_shuffle(Random *random, int *values, int count);
