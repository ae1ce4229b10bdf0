#include "review/fades.h"

#include "math/linear.h"
#include "math/quantile.h"
#include "media/picture.h"

enum { WIDTH = 48, HEIGHT = 36, VALUES = WIDTH * HEIGHT * 3, LONGEST_FADE = 32 /* pictures */ };
/* A picture is a blend when it is this near the line between two, as a share of their distance. */
static const float OFF_LINE = 0.25F;
/* A blend with less than this of one end is the other end, and with CLEAR of both, surely none. */
static const float TRACE = 0.04F, CLEAR = 0.2F;
/* A small move looks like a blend too, so the ends must lie this far apart, beside busy
 * neighbours. */
static const double LEAST_APART = 0.6, BUSY_QUANTILE = 0.8;

static bool decode(Matrix *pictures, const GArray *thumbnails, GError **error) {
    g_auto(Picture) picture = {0};
    if (!matrix_alloc(pictures, (int)thumbnails->len, VALUES, error) ||
        !picture_alloc(&picture, WIDTH, HEIGHT, error))
        return false;
    for (int i = 0; i < pictures->rows; i++) {
        if (!picture_from_jpeg(&picture, g_array_index(thumbnails, Thumbnail, i).jpeg, error))
            return false;
        for (int value = 0; value < VALUES; value++)
            matrix_row(*pictures, i)[value] = picture.rgb[value];
    }
    return true;
}

static float apart(Matrix pictures, int i, int j) {
    return vector_squared_distance(matrix_row(pictures, i), matrix_row(pictures, j), VALUES);
}

/* The blends between two pictures: none, unless all lie on the way from one to the other. */
static Span blends_between(Matrix pictures, int from, int to, float least) {
    float whole = apart(pictures, from, to), reached = 0;
    Span blends = {0};
    bool clear = false;
    for (int i = from + 1; whole > least && i < to; i++) {
        float gone = apart(pictures, from, i) / whole;
        float share = (1 + gone - apart(pictures, i, to) / whole) / 2;
        if (gone - share * share > OFF_LINE * OFF_LINE || share < reached - TRACE ||
            share > 1 + TRACE)
            return (Span){0};
        reached = fmaxf(reached, share);
        clear |= share > CLEAR && share < 1 - CLEAR;
        if (share > TRACE && share < 1 - TRACE)
            blends = (Span){blends.end ? blends.first : i, i + 1};
    }
    return clear ? blends : (Span){0};
}

/* The row that starts halfway from the thumbnail before to this one. */
static int row_before(const Recording *recording, int index) {
    const Thumbnail *thumbnails = (const Thumbnail *)recording->thumbnails->data;
    return (recording_row(recording, thumbnails[index - 1].time) +
            recording_row(recording, thumbnails[index].time) + 1) /
           2;
}

bool fades_find(GArray *fades, const Recording *recording, GError **error) {
    int count = (int)recording->thumbnails->len;
    if (count < 3)
        return true;
    g_auto(Matrix) pictures = {0};
    g_autofree double *changes = alloc_new(double, count, error);
    if (!changes || !decode(&pictures, recording->thumbnails, error))
        return false;
    for (int i = 0; i + 1 < count; i++)
        changes[i] = apart(pictures, i, i + 1);
    sort_doubles(changes, count - 1);
    float least =
        (float)(LEAST_APART * LEAST_APART * quantile_of_sorted(changes, count - 1, BUSY_QUANTILE));
    for (int from = 0; from + 2 < count; from++) {
        Span longest = {0};
        for (int to = from + 2; to < MIN(from + LONGEST_FADE, count); to++) {
            Span blends = blends_between(pictures, from, to, least);
            if (blends.end - blends.first > longest.end - longest.first)
                longest = blends;
        }
        if (longest.end == 0)
            continue;
        Span rows = {row_before(recording, longest.first), row_before(recording, longest.end)};
        g_array_append_val(fades, rows);
    }
    return true;
}
