/* IEEE 754 half-precision numbers, as .npy and safetensors files hold them. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float half_to_float(uint16_t half) {
    /* Moved into a float's place, the exponent is 112 too small; this holds for subnormals too. */
    float value = float_from_bits((uint32_t)(half & 0x7fff) << 13) * 0x1p112F;
    if ((half & 0x7c00) == 0x7c00)
        value = half & 0x3ff ? NAN : INFINITY;
    return half & 0x8000 ? -value : value;
}
