/* Inverse-compositional Lucas-Kanade on patches, from coarse to fine, as in Kroeger et al., "Fast
 * optical flow using dense inverse search" (2016), without its dense stage. */
#include "features/flow.h"

#include "base/matrix.h"

#include <math.h>
#include <string.h>

enum {
    LEVELS = 4,
    PATCH = 8,
    STRIDE = 4,
    PIXELS = PATCH * PATCH,
    BORDER = PATCH + 1, /* repeated pixels around a level, so that a patch may leave the picture */
    STEPS = 3,
    CAMERA_ROUNDS = 8,
};

/* In grey levels: differences of this size are taken for noise or compression. */
static const float NOISE = 2;
/* In pixels: a patch further than this from the camera's shift moves by itself. */
static const float CAMERA_SCATTER = 0.15F;
static const double WIDEST_ASPECT = 4;

typedef struct {
    float x, y;
} Shift;

typedef struct {
    Shift shift; /* where the patch was in the earlier picture, from where it is */
    float cost;  /* the mean squared difference there */
    float texture;
} Match;

typedef struct {
    int width, height, across, down; /* pixels, and patches */
    Matrix grey[2];                  /* the earlier and the later picture, with the border */
    Match *matches;
} Level;

struct Flow {
    Level levels[LEVELS];
    FlowVector *vectors;
};

void flow_free(Flow *flow) {
    if (!flow)
        return;
    for (Level *level = flow->levels; level < flow->levels + LEVELS; level++) {
        matrix_clear(&level->grey[0]);
        matrix_clear(&level->grey[1]);
        g_free(level->matches);
    }
    g_free(flow->vectors);
    g_free(flow);
}

Flow *flow_new(int width, int height, GError **error) {
    enum { UNIT = 1 << (LEVELS - 1) };
    g_autoptr(Flow) flow = g_new0(Flow, 1);
    double stretch = sqrt(CLAMP((double)width / height, 1 / WIDEST_ASPECT, WIDEST_ASPECT));
    for (int l = 0; l < LEVELS; l++) {
        Level *level = &flow->levels[l];
        level->width = (int)lround(FLOW_SIDE * stretch / UNIT) * UNIT >> l;
        level->height = (int)lround(FLOW_SIDE / stretch / UNIT) * UNIT >> l;
        level->across = MAX(1, (level->width - PATCH) / STRIDE + 1);
        level->down = MAX(1, (level->height - PATCH) / STRIDE + 1);
        level->matches = g_new(Match, (size_t)level->across * level->down);
        for (int i = 0; i < 2; i++)
            if (!matrix_alloc(&level->grey[i], level->height + 2 * BORDER,
                              level->width + 2 * BORDER, error))
                return NULL;
    }
    flow->vectors = g_new(FlowVector, (size_t)flow->levels->across * flow->levels->down);
    return g_steal_pointer(&flow);
}

static float *pixel_at(Matrix grey, int x, int y) {
    return matrix_row(grey, y + BORDER) + x + BORDER;
}

static void repeat_edges(const Level *level, Matrix grey) {
    for (int y = 0; y < level->height; y++) {
        float *row = pixel_at(grey, 0, y);
        for (int x = 0; x < BORDER; x++) {
            row[-1 - x] = row[0];
            row[level->width + x] = row[level->width - 1];
        }
    }
    for (int y = 0; y < BORDER; y++) {
        memcpy(matrix_row(grey, y), matrix_row(grey, BORDER), grey.cols * sizeof(float));
        memcpy(matrix_row(grey, grey.rows - 1 - y), matrix_row(grey, grey.rows - 1 - BORDER),
               grey.cols * sizeof(float));
    }
}

/* The source pixels under one of `count` equal parts, each with the share of it that they cover. */
typedef struct {
    float from, to;
} Cover;

static Cover cover_of(int part, int count, int pixels) {
    float size = (float)pixels / (float)count;
    return (Cover){(float)part * size, MIN((float)(part + 1) * size, (float)pixels)};
}

static float cover_share(Cover cover, int pixel) {
    return (MIN(cover.to, (float)pixel + 1) - MAX(cover.from, (float)pixel)) /
           (cover.to - cover.from);
}

/* Averages by area. */
static void shrink(const Level *level, Picture picture, float *line, Matrix grey) {
    for (int y = 0; y < level->height; y++) {
        Cover rows = cover_of(y, level->height, picture.height);
        memset(line, 0, picture.width * sizeof *line);
        for (int row = (int)rows.from; (float)row < rows.to; row++) {
            const uint8_t *rgb = picture.rgb + (size_t)row * picture.width * 3;
            float share = cover_share(rows, row) / 4;
            for (int x = 0; x < picture.width; x++, rgb += 3)
                line[x] += share * (float)(rgb[0] + 2 * rgb[1] + rgb[2]);
        }
        for (int x = 0; x < level->width; x++) {
            Cover columns = cover_of(x, level->width, picture.width);
            float sum = 0;
            for (int column = (int)columns.from; (float)column < columns.to; column++)
                sum += cover_share(columns, column) * line[column];
            *pixel_at(grey, x, y) = sum;
        }
    }
    repeat_edges(level, grey);
}

static void halve(const Level *level, Matrix finer, Matrix grey) {
    static const float taps[] = {0.125F, 0.375F, 0.375F, 0.125F};
    for (int y = 0; y < level->height; y++)
        for (int x = 0; x < level->width; x++) {
            float sum = 0;
            for (int i = 0; i < 4; i++) {
                const float *row = pixel_at(finer, 2 * x - 1, 2 * y - 1 + i);
                sum += taps[i] * (taps[0] * (row[0] + row[3]) + taps[1] * (row[1] + row[2]));
            }
            *pixel_at(grey, x, y) = sum;
        }
    repeat_edges(level, grey);
}

/* Of the later picture, with its gradients. Means are taken out, since exposure changes. */
typedef struct {
    int left, top;
    float grey[PIXELS], dx[PIXELS], dy[PIXELS];
} Patch;

/* Each column is summed by itself, so vectors of any width give the same sum. */
static inline float patch_dot(const float *a, const float *b) {
    float sums[PATCH] = {0}, sum = 0;
    for (int y = 0; y < PATCH; y++)
#pragma omp simd
        for (int x = 0; x < PATCH; x++)
            sums[x] += a[y * PATCH + x] * b[y * PATCH + x];
    for (int x = 0; x < PATCH; x++)
        sum += sums[x];
    return sum / PIXELS;
}

static inline void centre(float *values) {
    float sums[PATCH] = {0}, sum = 0;
    for (int y = 0; y < PATCH; y++)
#pragma omp simd
        for (int x = 0; x < PATCH; x++)
            sums[x] += values[y * PATCH + x];
    for (int x = 0; x < PATCH; x++)
        sum += sums[x];
    for (int i = 0; i < PIXELS; i++)
        values[i] -= sum / PIXELS;
}

static void cut_patch(Patch *patch, const Level *level, int index) {
    Matrix grey = level->grey[1];
    patch->left = index % level->across * STRIDE;
    patch->top = index / level->across * STRIDE;
    for (int y = 0; y < PATCH; y++) {
        const float *row = pixel_at(grey, patch->left, patch->top + y);
#pragma omp simd
        for (int x = 0; x < PATCH; x++) {
            patch->grey[y * PATCH + x] = row[x];
            patch->dx[y * PATCH + x] = (row[x + 1] - row[x - 1]) / 2;
            patch->dy[y * PATCH + x] = (row[x + grey.cols] - row[x - grey.cols]) / 2;
        }
    }
    centre(patch->dx);
    centre(patch->dy);
}

/* Fills the difference from the earlier picture at that shift, and returns its mean square. */
static float compare(const Level *level, const Patch *patch, Shift shift, float *difference) {
    float left = CLAMP((float)patch->left + shift.x, -PATCH, (float)level->width) + PATCH;
    float top = CLAMP((float)patch->top + shift.y, -PATCH, (float)level->height) + PATCH;
    float right = left - (float)(int)left, lower = top - (float)(int)top;
    for (int y = 0; y < PATCH; y++) {
        const float *above = pixel_at(level->grey[0], (int)left - PATCH, (int)top - PATCH + y);
        const float *below = above + level->grey[0].cols;
#pragma omp simd
        for (int x = 0; x < PATCH; x++) {
            float a = above[x] + right * (above[x + 1] - above[x]);
            float b = below[x] + right * (below[x + 1] - below[x]);
            difference[y * PATCH + x] = a + lower * (b - a) - patch->grey[y * PATCH + x];
        }
    }
    centre(difference);
    return patch_dot(difference, difference);
}

/* Damped Gauss-Newton steps, for as long as they help. */
static Match search(const Level *level, const Patch *patch, Shift start) {
    float difference[PIXELS], damping = NOISE * NOISE / 4;
    float xx = patch_dot(patch->dx, patch->dx) + damping, xy = patch_dot(patch->dx, patch->dy);
    float yy = patch_dot(patch->dy, patch->dy) + damping, determinant = xx * yy - xy * xy;
    Match best = {start, compare(level, patch, start, difference),
                  1 - damping * (xx + yy) / (2 * determinant)};
    for (int step = 0; step < STEPS; step++) {
        float bx = patch_dot(patch->dx, difference), by = patch_dot(patch->dy, difference);
        Shift move = {(yy * bx - xy * by) / determinant, (xx * by - xy * bx) / determinant};
        Shift next = {best.shift.x - move.x, best.shift.y - move.y};
        float cost = compare(level, patch, next, difference);
        if (!(cost < best.cost))
            break;
        best = (Match){next, cost, best.texture};
        if (fabsf(move.x) + fabsf(move.y) < CAMERA_SCATTER / 2)
            break;
    }
    return best;
}

/* The best of standing still, the coarser patch above, and the neighbours to the left and above. */
static Shift first_guess(const Level *level, const Level *coarser, const Patch *patch, int index) {
    int x = index % level->across, y = index / level->across, count = 1;
    Shift guesses[4] = {{0}}, best = {0};
    if (coarser) {
        Shift own = coarser
                        ->matches[MIN(MAX(y - 1, 0) / 2, coarser->down - 1) * coarser->across +
                                  MIN(MAX(x - 1, 0) / 2, coarser->across - 1)]
                        .shift;
        guesses[count++] = (Shift){2 * own.x, 2 * own.y};
    }
    if (x > 0)
        guesses[count++] = level->matches[index - 1].shift;
    if (y > 0)
        guesses[count++] = level->matches[index - level->across].shift;
    float difference[PIXELS], least = INFINITY;
    for (int i = 0; i < count; i++) {
        float cost = compare(level, patch, guesses[i], difference);
        if (cost < least) {
            least = cost;
            best = guesses[i];
        }
    }
    return best;
}

/* The shift of the middle, and the zoom and roll around it. */
typedef struct {
    Shift shift;
    float zoom, roll;
} Camera;

static Shift from_middle(const Level *level, int index) {
    int x = index % level->across, y = index / level->across;
    return (Shift){(float)(x * STRIDE) + (float)(PATCH - level->width) / 2,
                   (float)(y * STRIDE) + (float)(PATCH - level->height) / 2};
}

static Shift camera_shift(Camera camera, Shift at) {
    return (Shift){camera.shift.x + camera.zoom * at.x - camera.roll * at.y,
                   camera.shift.y + camera.zoom * at.y + camera.roll * at.x};
}

/* Least squares, reweighted with a scatter that shrinks until only the scene's patches count. */
static Camera fit_camera(const Level *level) {
    Camera camera = {0};
    for (int round = 0; round < CAMERA_ROUNDS; round++) {
        float scatter = CAMERA_SCATTER * (float)(1 << MAX(0, CAMERA_ROUNDS - 2 - round));
        double total = 1e-9, x = 0, y = 0, u = 0, v = 0, squares = 0, along = 0, around = 0;
        for (int i = 0; i < level->across * level->down; i++) {
            Match match = level->matches[i];
            Shift at = from_middle(level, i), own = camera_shift(camera, at);
            float dx = (match.shift.x - own.x) / scatter, dy = (match.shift.y - own.y) / scatter;
            double far = 1 + dx * dx + dy * dy, weight = match.texture / (far * far);
            total += weight;
            x += weight * at.x;
            y += weight * at.y;
            u += weight * match.shift.x;
            v += weight * match.shift.y;
            squares += weight * (at.x * at.x + at.y * at.y);
            along += weight * (at.x * match.shift.x + at.y * match.shift.y);
            around += weight * (at.x * match.shift.y - at.y * match.shift.x);
        }
        double spread = squares - (x * x + y * y) / total + total * PIXELS;
        double zoom = (along - (x * u + y * v) / total) / spread;
        double roll = (around - (x * v - y * u) / total) / spread;
        camera = (Camera){{(float)((u - zoom * x + roll * y) / total),
                           (float)((v - zoom * y - roll * x) / total)},
                          (float)zoom,
                          (float)roll};
    }
    return camera;
}

void flow_add(Flow *flow, Picture picture) {
    g_autofree float *line = g_new(float, picture.width);
    for (Level *level = flow->levels; level < flow->levels + LEVELS; level++) {
        Matrix spare = level->grey[0];
        level->grey[0] = level->grey[1];
        level->grey[1] = spare;
        if (level == flow->levels)
            shrink(level, picture, line, spare);
        else
            halve(level, level[-1].grey[1], spare);
    }
}

/* Whether the earlier picture had all but a pixel of the patch, if the camera alone moved it. */
static bool was_in_view(const Level *level, const Patch *patch, Shift shift) {
    float left = (float)patch->left + shift.x, top = (float)patch->top + shift.y;
    return left >= -1 && left <= (float)(level->width - PATCH + 1) && top >= -1 &&
           top <= (float)(level->height - PATCH + 1);
}

const FlowVector *flow_measure(Flow *flow, int *count) {
    const Level *finest = flow->levels;
    Patch patch;
    for (int l = LEVELS - 1; l >= 0; l--) {
        const Level *level = &flow->levels[l], *coarser = l + 1 < LEVELS ? level + 1 : NULL;
        for (int i = 0; i < level->across * level->down; i++) {
            cut_patch(&patch, level, i);
            level->matches[i] = search(level, &patch, first_guess(level, coarser, &patch, i));
        }
    }
    Camera camera = fit_camera(finest);
    *count = finest->across * finest->down;
    for (int i = 0; i < *count; i++) {
        Match match = finest->matches[i];
        Shift at = from_middle(finest, i), scene = camera_shift(camera, at);
        float difference[PIXELS];
        cut_patch(&patch, finest, i);
        /* A patch's own shift counts as far as it explains what the camera's does not. */
        float as_scene = compare(finest, &patch, scene, difference) + 1e-6F;
        float share = was_in_view(finest, &patch, scene)
                          ? MAX(0, 1 - (match.cost + NOISE * NOISE) / as_scene) / FLOW_SIDE
                          : 0;
        flow->vectors[i] =
            (FlowVector){0.5F + at.x / (float)finest->width, 0.5F + at.y / (float)finest->height,
                         share * (scene.x - match.shift.x), share * (scene.y - match.shift.y)};
    }
    return flow->vectors;
}
