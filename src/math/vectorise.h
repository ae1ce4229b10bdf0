/* Help for plain loops that the compiler turns into vector instructions. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Compiles a static function a second time; the loader picks the version that the CPU runs. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#define ALSO_FOR_FMA __attribute__((target_clones("fma", "default")))
#else
#define ALSO_FOR_AVX2
#define ALSO_FOR_FMA
#endif

/* e^x for x <= 0, to 5 parts in a million and without branches. Below e^-50 it is 0, which keeps
 * later products clear of slow denormal numbers; so it is for -INFINITY and NaN. */
static inline float exp_or_zero(float x) {
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    float twos = x * 1.44269504F, shifted = twos + rounder, rest = twos - (shifted - rounder);
    float power = 1.3400432e-3F;
    power = power * rest + 9.6760367e-3F;
    power = power * rest + 5.5503272e-2F;
    power = power * rest + 2.4022107e-1F;
    power = power * rest + 6.9314719e-1F;
    power = power * rest + 1;
    uint32_t bits = 0, exponent = 0;
    memcpy(&bits, &power, sizeof bits);
    memcpy(&exponent, &shifted, sizeof exponent);
    bits = (bits + (exponent << 23)) & -(uint32_t)(x > -50);
    memcpy(&power, &bits, sizeof power);
    return power;
}
