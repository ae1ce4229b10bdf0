/* The demo's bench, seen from above. */
#pragma once

#include "demo/script.h"
#include "media/canvas.h"

/* What differs from take to take. Lengths are on a bench 100 wide and 75 high. */
typedef struct {
    Colour bench, mat, sleeve, skin;
    float shift_x, shift_y, zoom, tilt; /* of the camera */
    uint64_t clutter;                   /* seeds the grain and the odds and ends */
} Look;

Look demo_look(int take, Random *random);

/* The parts that never move, to be drawn once. */
void scene_draw_bench(Picture picture, const Look *look);
/* The truck, the hands and the tools, over the bench. */
void scene_draw_work(Picture picture, const Look *look, const Script *script, double time);
