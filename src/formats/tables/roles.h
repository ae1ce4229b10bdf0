/* What each column of a table is for, by its heading and the user's word. */
#pragma once

#include "formats/tables/layout.h"
#include "formats/text_table.h"

/* Of the columns that could give the rows' times, the one with the earliest role does. */
typedef enum {
    ROLE_NAMED_TIME, /* by --columns */
    ROLE_TIME,
    ROLE_TIME_IF_RISING, /* "t" may be a temperature, and "cycle time" a measurement */
    ROLE_FRAME,
    ROLE_INDEX,
    ROLE_NANOSECONDS, /* of the second that another column gives */
    ROLE_ID,
    ROLE_TEXT,
    ROLE_SKIPPED,
    ROLE_EMPTY,
    ROLE_FEATURE,
} ColumnRole;

typedef struct {
    ColumnRole role;
    TimeUnit unit;
} ColumnUse;

static inline bool role_may_give_times(ColumnRole role) {
    return role <= ROLE_NANOSECONDS;
}

/* One for each column. */
ColumnUse *column_uses_new(const TableLayout *layout, TextTableOptions options);

/* By a heading alone. */
ColumnUse heading_use(const char *heading, bool first);
/* The unit of times that state none, from their least value and their least rise (clock.c). */
TimeUnit time_unit_of_values(double least, double least_rise);
/* Whether a heading names which animal, person or sensor a row is of. */
bool heading_names_tracks(const char *heading);
/* Its name in quotes, or its number. */
char *column_label_new(const TableLayout *layout, int column);
