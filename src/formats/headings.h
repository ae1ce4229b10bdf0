/* What a column's heading says, however it is spelled, and times in the unit that it names. */
#pragma once

#include "base/error.h"

/* Of columns that hold the same time, the one with the earlier unit is preferred. */
typedef enum {
    UNIT_UNSTATED,
    UNIT_SECONDS,
    UNIT_CLOCK, /* hh:mm:ss */
    UNIT_MILLISECONDS,
    UNIT_MICROSECONDS,
    UNIT_NANOSECONDS,
    UNIT_MINUTES,
    UNIT_HOURS,
    UNIT_FRAMES,
    UNIT_OTHER, /* no unit of time */
} TimeUnit;

/* "StartTime (ms)" and "start_time_ms" are both the words "start time" in milliseconds. */
typedef struct {
    char words[96]; /* in lower case, with one space between them */
    TimeUnit unit;
} Heading;

Heading heading_parse(const char *text);
/* All its words, without looking for a unit. */
Heading heading_words(const char *text);
/* Which of the names, between bars, its words spell, from 0; or -1. Spaces do not count. */
int heading_spelling(const Heading *heading, const char *names);
/* Whether any of its words is among the names. */
bool heading_has_word(const Heading *heading, const char *names);
/* Whether two texts differ only in letter case and in what stands between their words. */
bool headings_equal(const char *a, const char *b);

/* "ms", "[msec]" or "Milliseconds". */
TimeUnit time_unit_parse(const char *text);
/* Of frames too, where there are that many a second. */
double time_unit_seconds(TimeUnit unit, double rate);
const char *time_unit_name(TimeUnit unit);

static inline bool time_unit_is_fine(TimeUnit unit) {
    return unit == UNIT_FRAMES || (unit >= UNIT_MILLISECONDS && unit <= UNIT_NANOSECONDS);
}

/* Whether time_parse needs a rate for it. */
bool time_counts_frames(const char *text, TimeUnit unit);
/* In seconds: a number in that unit, a clock (1:12.5) or a timecode (00:01:12:15). */
bool time_parse(const char *text, TimeUnit unit, double rate, double *seconds);
