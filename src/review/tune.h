#pragma once
#include <stdlib.h>
#define T(name, value)                                                                             \
    __extension__({                                                                                \
        static float v_;                                                                           \
        static int k_;                                                                             \
        if (!k_) {                                                                                 \
            v_ = getenv(#name) ? (float)atof(getenv(#name)) : (float)(value);                      \
            k_ = 1;                                                                                \
        }                                                                                          \
        v_;                                                                                        \
    })
