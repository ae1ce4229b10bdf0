/* The backbone without weights: gradients, colour and motion, averaged over a grid of cells. */
#include "features/backbone.h"

#include <math.h>
#include <string.h>

enum {
    /* These features know less than a network's, so they get cells this many times finer. */
    REFINEMENT = 2,
    DIRECTIONS = 8,
    /* Where each part lies among a cell's columns. */
    COLOUR = DIRECTIONS,
    MOTION = COLOUR + 3,
    CELL_COLUMNS,
};

typedef struct {
    FrameSize size;
    int cells; /* each way */
} Basic;

static char *basic_checksum_new(const char *name G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return g_strdup("basic-1");
}

static void *basic_open(const char *name G_GNUC_UNUSED, BackboneOptions options, int *columns,
                        Job *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    Basic basic = {options.size, options.grid * REFINEMENT};
    *columns = basic.cells * basic.cells * CELL_COLUMNS;
    return g_memdup2(&basic, sizeof basic);
}

static void *basic_stream_new(const void *model, GError **error G_GNUC_UNUSED) {
    return g_memdup2(model, sizeof(Basic));
}

/* From 0 to 1; outside the frame, that of the nearest pixel. */
static float brightness(const uint8_t *pixels, FrameSize size, int x, int y) {
    const uint8_t *rgb = pixels + 3 * ((size_t)CLAMP(y, 0, size.height - 1) * size.width +
                                       CLAMP(x, 0, size.width - 1));
    return (0.299F * rgb[0] + 0.587F * rgb[1] + 0.114F * rgb[2]) / 255;
}

/* Shares a gradient's length between the two nearest directions, whatever its sign. */
static void add_gradient(float *directions, float dx, float dy) {
    float length = sqrtf(dx * dx + dy * dy);
    float place = (atan2f(dy, dx) / (float)G_PI + 1) * DIRECTIONS;
    int lower = (int)place;
    float share = place - (float)lower;
    directions[lower % DIRECTIONS] += length * (1 - share);
    directions[(lower + 1) % DIRECTIONS] += length * share;
}

static void add_pixel(float *cell, BackboneFrame frame, FrameSize size, int x, int y) {
    const uint8_t *pixels = frame.pixels;
    add_gradient(cell, brightness(pixels, size, x + 1, y) - brightness(pixels, size, x - 1, y),
                 brightness(pixels, size, x, y + 1) - brightness(pixels, size, x, y - 1));
    for (int channel = 0; channel < 3; channel++)
        cell[COLOUR + channel] += pixels[3 * ((size_t)y * size.width + x) + channel] / 255.0F;
    if (frame.previous)
        cell[MOTION] +=
            fabsf(brightness(pixels, size, x, y) - brightness(frame.previous, size, x, y));
}

static int cell_start(const Basic *basic, int cell, int pixels) {
    return (int)((int64_t)cell * pixels / basic->cells);
}

static void describe_cell(const Basic *basic, BackboneFrame frame, int across, int down,
                          float *cell) {
    FrameSize size = basic->size;
    int left = cell_start(basic, across, size.width), top = cell_start(basic, down, size.height);
    int right = MAX(left + 1, cell_start(basic, across + 1, size.width));
    int bottom = MAX(top + 1, cell_start(basic, down + 1, size.height));
    memset(cell, 0, CELL_COLUMNS * sizeof *cell);
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            add_pixel(cell, frame, size, x, y);
    for (int i = 0; i < CELL_COLUMNS; i++) {
        cell[i] /= (float)((right - left) * (bottom - top));
        /* Edges and motion are mostly faint; the root brings them to the scale of the colours. */
        if (i < COLOUR || i == MOTION)
            cell[i] = sqrtf(cell[i]);
    }
}

static bool basic_next(void *stream, BackboneFrame frame, float *row,
                       GError **error G_GNUC_UNUSED) {
    const Basic *basic = stream;
    for (int i = 0; i < basic->cells * basic->cells; i++)
        describe_cell(basic, frame, i % basic->cells, i / basic->cells, row + i * CELL_COLUMNS);
    return true;
}

const BackboneKind *basic_backbone(void) {
    static const BackboneKind kind = {
        .name = "basic",
        .side = 128,
        .unit = 8,
        .checksum_new = basic_checksum_new,
        .open = basic_open,
        .free = g_free,
        .stream_new = basic_stream_new,
        .stream_free = g_free,
        .next = basic_next,
    };
    return &kind;
}
