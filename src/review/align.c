#include "review/align.h"

#include "math/linear.h"
#include "math/smooth.h"
#include "review/motion.h"
#include "review/warp.h"

#include <math.h>

/* Longer recordings are averaged down to this many rows, since memory grows with its square. */
enum { MOST_ROWS = 4096 };
static const float BEND = 0.2F; /* more keeps the speeds even, and misses short pauses */

typedef struct {
    Matrix rows;   /* at most MOST_ROWS */
    Matrix centre; /* one row: the scene, without the action */
    Track track;   /* as given */
    Matrix view;   /* unit rows of looks and motion */
} Side;

static void side_clear(Side *side) {
    matrix_clear(&side->rows);
    matrix_clear(&side->centre);
    matrix_clear(&side->view);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool side_make_view(Side *side, GError **error) {
    return matching_view(&side->view, side->rows, side->centre.data, error);
}

static bool side_start(Side *side, Track track, GError **error) {
    Matrix features = track.rows;
    side->track = track;
    if (!matrix_alloc(&side->rows, MIN(features.rows, MOST_ROWS), features.cols, error) ||
        !matrix_alloc(&side->centre, 1, features.cols, error))
        return false;
    pool_rows(side->rows, features);
    matrix_mean_row(side->rows, side->centre.data);
    return side_make_view(side, error);
}

static bool align_views(const Side *left, const Side *right, bool monotone, double *partner,
                        GError **error) {
    Matrix a = left->view, b = right->view;
    if (monotone)
        return warp_rows(a, b, BEND, partner, error);
    g_autoptr(GArray) pieces =
        pieces_find((Track){a, left->track.visits, left->track.length},
                    (Track){b, right->track.visits, right->track.length}, error);
    if (!pieces)
        return false;
    for (int i = 0; i < a.rows; i++)
        partner[i] = NAN;
    for (guint p = 0; p < pieces->len; p++) {
        Piece piece = g_array_index(pieces, Piece, p);
        if (!warp_rows(matrix_rows(a, piece.a_first, piece.a_end - piece.a_first),
                       matrix_rows(b, piece.b_first, piece.b_end - piece.b_first), BEND,
                       partner + piece.a_first, error))
            return false;
        for (int i = piece.a_first; i < piece.a_end; i++)
            partner[i] += piece.b_first;
    }
    return true;
}

/* A recording's mean moves with the steps that it holds, so it is taken again over the pairs. */
static bool centre_on_pairs(Side *a, Side *b, const double *partner, GError **error) {
    int pairs = 0, cols = a->rows.cols;
    for (int i = 0; i < a->rows.rows; i++) {
        if (isnan(partner[i]))
            continue;
        float share = 1.0F / (float)++pairs;
        const float *from_a = matrix_row(a->rows, i),
                    *from_b = matrix_row(b->rows, (int)partner[i]);
        for (int c = 0; c < cols; c++) {
            a->centre.data[c] += share * (from_a[c] - a->centre.data[c]);
            b->centre.data[c] += share * (from_b[c] - b->centre.data[c]);
        }
    }
    return side_make_view(a, error) && side_make_view(b, error);
}

/* Reads the partners of averaged rows at a place among them, in b's averaged rows. */
static double partner_at(const double *partner, int count, double place) {
    int below = CLAMP((int)floor(place), 0, count - 1), above = MIN(below + 1, count - 1);
    double share = CLAMP(place - below, 0, 1), rise = partner[above] - partner[below];
    bool smooth = rise >= 0 && rise <= 4;
    return smooth ? partner[below] + share * rise : partner[share < 0.5 ? below : above];
}

bool align_rows(Track a, Track b, bool monotone, double *partner, GError **error) {
    g_auto(Side) left = {0}, right = {0};
    double coarse[MOST_ROWS] = {0};
    if (!side_start(&left, a, error) || !side_start(&right, b, error) ||
        !align_views(&left, &right, monotone, coarse, error))
        return false;
    if (!centre_on_pairs(&left, &right, coarse, error) ||
        !align_views(&left, &right, monotone, coarse, error))
        return false;
    for (int i = 0; i < a.rows.rows; i++) {
        double place = (i + 0.5) * left.rows.rows / a.rows.rows - 0.5;
        partner[i] =
            (partner_at(coarse, left.rows.rows, place) + 0.5) * b.rows.rows / right.rows.rows - 0.5;
    }
    return true;
}
