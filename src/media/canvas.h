/* Drawing on a picture. Whatever falls outside it is left out. */
#pragma once

#include "media/picture.h"

typedef uint32_t Colour; /* 0xRRGGBB */

/* A rectangle with round corners. With enough rounding it is a rod or a disc. */
typedef struct {
    float x, y; /* its centre */
    float width, height;
    float rounding; /* the corners' radius */
    float angle;    /* clockwise, in radians */
} Box;

void canvas_fill(Picture picture, Colour colour);

/* One pixel. opacity is from 0 to 1. */
void canvas_dot(Picture picture, int x, int y, Colour colour, float opacity);

/* With smooth edges. */
void canvas_box(Picture picture, Box box, Colour colour, float opacity);

/* Puts a part with its top left corner at x, y. */
void canvas_paste(Picture picture, Picture part, int x, int y);
