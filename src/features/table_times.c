/* When a table's rows are. */
#include "features/table.h"

/* A time column agrees with --rate within this share. */
static const double RATE_TOLERANCE = 0.02;

static bool has_seconds(const Table *table) {
    return table->has_times && !table->text.counts_frames && !table->transposed;
}

/* Times are rounded, so a rate is taken for the simplest that keeps within a part of a row. */
double table_own_rate(const Table *table) {
    if (!has_seconds(table))
        return 0;
    double rate = 1 / table->text.interval, span = table->last_time - table->first_time;
    double unit = pow(10, fmin(0, floor(log10(rate))));
    while (fabs(round(rate / unit) * unit - rate) * fmax(span, 50 / rate) > 0.1 &&
           unit > 1e-7 * rate)
        unit /= 10;
    return rate_as_stored(round(rate / unit) * unit);
}

bool table_disagrees(const Table *table, double rate) {
    return rate > 0 && has_seconds(table) &&
           fabs(table_own_rate(table) / rate - 1) > RATE_TOLERANCE;
}

void table_set_times(Table *table, double given, double assumed) {
    double rate = given ? given : assumed;
    if (table->has_note && (!given || rate == table->rate))
        return;
    table->time_scale = 0;
    table->rate = table->frame_rate = rate;
    table->start = 0;
    table->end = table_samples(table) / rate;
    if (!table->has_times || table->transposed || table_disagrees(table, given))
        return;
    double scale = table->time_scale = has_seconds(table) ? 1 : 1 / rate;
    if (!has_seconds(table))
        table->rate = rate_as_stored(rate / fmax(1, round(table->text.interval)));
    else if (!given)
        table->rate = table->frame_rate = table_own_rate(table);
    table->start = table->first_time * scale;
    table->end = table->last_time * scale + 1 / table->rate;
}
