/* The colours of steps, for documents that run no script. They are those of assets/steps.js. */
#pragma once

#include "media/canvas.h"

static inline Colour step_colour(int index) {
    static const Colour colours[] = {0x0072b2, 0xe69f00, 0x117755, 0x88ccee, 0x882255,
                                     0xddcc77, 0x4b3f9e, 0xe0929f, 0xb84a00, 0x5fc0ad};
    return colours[index % G_N_ELEMENTS(colours)];
}
