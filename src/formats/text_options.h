/* What the user says of their text files: the encoding, and which column holds what. */
#pragma once

#include "base/settings.h"
#include "formats/headings.h"

/* All zeros is UTF-8, with columns known by their headings. */
typedef struct {
    const char *encoding;
    const char *columns; /* "start=Begin:ms,step=Code" */
} TextOptions;

/* Rows for a table of settings. */
#define TEXT_SETTINGS                                                                              \
    {"columns", SETTING_TEXT, NULL, "ROLE=HEADING,...",                                            \
     "Which column of your labels or tables holds what, such as start=Begin:ms,step=Code"},        \
    {                                                                                              \
        "encoding", SETTING_TEXT, NULL, "NAME",                                                    \
            "Of text files that are not UTF-8, such as windows-1252"                               \
    }

/* It borrows the settings' texts. */
TextOptions text_options_from(const Settings *settings);
bool text_options_check(TextOptions options, GError **error);

bool column_role_exists(const char *role);

/* One entry of --columns. */
typedef struct {
    char *role, *heading;
    int number;    /* from 1, where the heading is a column's number; or 0 */
    TimeUnit unit; /* UNIT_UNSTATED leaves it to the heading */
} MappedColumn;

/* The text of each entry; none for NULL. */
GStrv mapping_entries_new(const char *columns);
/* Of MappedColumn; empty for NULL. */
GArray *mapped_columns_new(const char *columns);
/* The first with that role, or NULL. */
const MappedColumn *mapped_column(const GArray *mapped, const char *role);
