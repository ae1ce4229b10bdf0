#include "media/canvas.h"

#include <math.h>
#include <string.h>

static void blend(uint8_t *pixel, Colour colour, float share) {
    for (int channel = 0; channel < 3; channel++) {
        float value = (float)(colour >> (16 - 8 * channel) & 0xff);
        pixel[channel] = (uint8_t)(pixel[channel] + share * (value - pixel[channel]) + 0.5f);
    }
}

static uint8_t *pixel_at(Picture picture, int x, int y) {
    return picture.rgb + ((size_t)y * picture.width + x) * 3;
}

void canvas_fill(Picture picture, Colour colour) {
    for (size_t at = 0; at < picture_bytes(picture); at += 3)
        blend(picture.rgb + at, colour, 1);
}

void canvas_dot(Picture picture, int x, int y, Colour colour, float opacity) {
    if (x >= 0 && x < picture.width && y >= 0 && y < picture.height)
        blend(pixel_at(picture, x, y), colour, opacity);
}

/* From a point, in the box's own axes, to its outline; negative inside. */
static float distance_to_box(Box box, float along, float across) {
    float past_end = fabsf(along) - box.width / 2 + box.rounding;
    float past_side = fabsf(across) - box.height / 2 + box.rounding;
    if (past_end > 0 && past_side > 0)
        return sqrtf(past_end * past_end + past_side * past_side) - box.rounding;
    return MAX(past_end, past_side) - box.rounding;
}

void canvas_box(Picture picture, Box box, Colour colour, float opacity) {
    float cosine = cosf(box.angle), sine = sinf(box.angle);
    float reach_x = (fabsf(cosine) * box.width + fabsf(sine) * box.height) / 2 + 1;
    float reach_y = (fabsf(sine) * box.width + fabsf(cosine) * box.height) / 2 + 1;
    int left = MAX(0, (int)(box.x - reach_x));
    int right = MIN(picture.width, (int)(box.x + reach_x) + 1);
    int top = MAX(0, (int)(box.y - reach_y));
    int bottom = MIN(picture.height, (int)(box.y + reach_y) + 1);
    for (int y = top; y < bottom; y++) {
        for (int x = left; x < right; x++) {
            float dx = (float)x + 0.5f - box.x, dy = (float)y + 0.5f - box.y;
            float cover =
                0.5f - distance_to_box(box, dx * cosine + dy * sine, dy * cosine - dx * sine);
            if (cover > 0)
                blend(pixel_at(picture, x, y), colour, opacity * MIN(cover, 1));
        }
    }
}

void canvas_paste(Picture picture, Picture part, int x, int y) {
    int left = MAX(x, 0), right = MIN(x + part.width, picture.width);
    int bottom = MIN(y + part.height, picture.height);
    for (int row = MAX(y, 0); row < bottom && left < right; row++)
        memcpy(pixel_at(picture, left, row), pixel_at(part, left - x, row - y),
               (size_t)(right - left) * 3);
}
