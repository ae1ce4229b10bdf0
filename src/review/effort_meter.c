#include "review/effort_meter.h"

bool effort_meter_start(EffortMeter *meter, const Pace *pace, int columns, GError **error) {
    *meter = (EffortMeter){pace, columns, 2 * WIDE_REACHES * pace->reach + 1};
    meter->sums = alloc_new(double, (size_t)meter->size *columns, error);
    return meter->sums != NULL;
}

void effort_meter_clear(EffortMeter *meter) {
    g_clear_pointer(&meter->sums, g_free);
}

static double *sums_before(const EffortMeter *meter, int rows) {
    return meter->sums + (meter->rows - rows) % meter->size * meter->columns;
}

/* As activity_new. With too few rows for the reach, it is scaled up from those that there are. */
static double activity(const EffortMeter *meter, int reach) {
    int rows = (int)MIN(reach, meter->rows / 2);
    const double *now = sums_before(meter, 0), *middle = sums_before(meter, rows),
                 *first = sums_before(meter, 2 * rows);
    double sum = 0;
    for (int c = 0; c < meter->columns; c++)
        sum += (now[c] - 2 * middle[c] + first[c]) * (now[c] - 2 * middle[c] + first[c]);
    return rows ? sqrt(sum) / rows * reach / rows : INFINITY;
}

double effort_meter_add(EffortMeter *meter, const float *row, int step) {
    const double *before = sums_before(meter, 0);
    meter->rows++;
    double *now = sums_before(meter, 0);
    for (int c = 0; c < meter->columns; c++)
        now[c] = before[c] + row[c];
    const Pace *pace = meter->pace;
    return effort_of(pace, step, activity(meter, pace->reach),
                     activity(meter, WIDE_REACHES * pace->reach));
}
