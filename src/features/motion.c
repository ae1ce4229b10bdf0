#include "features/motion.h"

#include "features/flow.h"

#include <math.h>
#include <string.h>

/* In seconds. A longer gap shows slower movements, and loses track of fast ones. */
static const double USUAL_GAP = 1.0 / 16, LONGEST_GAP = 0.21;
static const double TIME_ERROR = 1e-6;

struct Motion {
    Flow *flow;
    double earlier, later; /* when each frame was first shown; or NAN */
};

double motion_gap(double frame_rate, double sample_rate) {
    double gap = fmax(1 / frame_rate, fmin(USUAL_GAP, 1 / sample_rate));
    return gap <= LONGEST_GAP ? gap : 0;
}

Motion *motion_new(int width, int height, GError **error) {
    Motion motion = {flow_new(width, height, error), NAN, NAN};
    return motion.flow ? g_memdup2(&motion, sizeof motion) : NULL;
}

void motion_free(Motion *motion) {
    if (motion)
        flow_free(motion->flow);
    g_free(motion);
}

bool motion_has(const Motion *motion, double shown) {
    return shown <= motion->later;
}

void motion_add(Motion *motion, Picture frame, double shown) {
    if (motion_has(motion, shown))
        return;
    flow_add(motion->flow, frame);
    motion->earlier = motion->later;
    motion->later = shown;
}

void motion_forget(Motion *motion) {
    motion->earlier = motion->later = NAN;
}

/* The vector is shared among the four nearest cells, so that nothing jumps at their edges. */
static void pool(FlowVector vector, float scale, float *columns) {
    float x = CLAMP(vector.x * MOTION_GRID - 0.5F, 0, MOTION_GRID - 1);
    float y = CLAMP(vector.y * MOTION_GRID - 0.5F, 0, MOTION_GRID - 1);
    int left = MIN((int)x, MOTION_GRID - 2), top = MIN((int)y, MOTION_GRID - 2);
    for (int down = top; down < top + 2; down++)
        for (int across = left; across < left + 2; across++) {
            float weight = scale * (1 - fabsf(x - (float)across)) * (1 - fabsf(y - (float)down));
            float *cell = columns + 2 * (down * MOTION_GRID + across);
            cell[0] += weight * vector.across;
            cell[1] += weight * vector.down;
            cell[MOTION_SIGNED] += weight * fabsf(vector.across);
            cell[MOTION_SIGNED + 1] += weight * fabsf(vector.down);
        }
}

void motion_describe(Motion *motion, double since, float *columns) {
    /* A frame that has stood throughout shows that nothing moved. */
    bool stood = motion->later <= since + TIME_ERROR;
    memset(columns, 0, MOTION_COLUMNS * sizeof *columns);
    if (isnan(since) || (!stood && isnan(motion->earlier)))
        return;
    columns[MOTION_MEASURED] = 1;
    if (stood)
        return;
    int count = 0;
    const FlowVector *vectors = flow_measure(motion->flow, &count);
    double seconds = CLAMP(motion->later - motion->earlier, 1e-4, LONGEST_GAP);
    for (int i = 0; i < count; i++)
        pool(vectors[i], (float)(MOTION_GRID * MOTION_GRID / (count * seconds)), columns);
}
