/* Each instruction set's kernels, or NULL on a processor that lacks it. */
#pragma once

#include "math/kernels/kernels.h"

const Kernels *kernels_plain(void);
const Kernels *kernels_avx2(void);
const Kernels *kernels_avx512(void);
const Kernels *kernels_neon(void);
const Kernels *kernels_dotprod(void);
