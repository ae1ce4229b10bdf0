/* CSV with named columns, as people and spreadsheets save it.
 *
 *     enum { NAME, START };
 *     static const CsvColumn columns[] = {{"recording|video"}, {"start", .optional = true}, {0}};
 *     g_autoptr(CsvFile) csv = csv_file_read(path, columns, error);
 *     for (int row = 0; row < csv_rows(csv); row++)
 *         use(csv_text(csv, row, NAME));
 */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "formats/headings.h"
#include "formats/text_options.h"

/* How tools and public data sets head the columns of labels, the surest spelling first. */
#define CSV_RECORDING                                                                              \
    "recording|video|video id|video name|file|file name|recording id|recording name|video uid|"    \
    "video file|video path|media file|media file name|media file path|media|observation id|"       \
    "clip|clip id|clip name|youtube id|vid|file path"
#define CSV_START                                                                                  \
    "start|start time|begin|begin time|from|onset|start timestamp|time start|t start|"             \
    "starting|onset time|segment start|temporal segment start|start timecode|start tc|in"
#define CSV_END                                                                                    \
    "end|end time|stop|stop time|to|offset|end timestamp|stop timestamp|time end|time stop|"       \
    "t end|ending|finish|finish time|offset time|segment end|temporal segment end|end timecode|"   \
    "end tc|out"
#define CSV_STEP                                                                                   \
    "step|step name|label|action|class|annotation|action name|action label|action cls|"            \
    "step label|label name|class name|behavior|behaviour|activity|phase|gesture|subtask|"          \
    "narration|step description|event|event label|trial type|category|description"

/* A table of them ends with a row of zeros. The first name is the column's role in --columns.
 * Those called start, end, time or duration may have a unit in their heading. */
typedef struct {
    const char *names; /* in lower case; other spellings follow the first, after a | */
    bool optional;     /* it may be missing, and its cells empty */
} CsvColumn;

typedef struct CsvFile CsvFile;

/* Finds the header, whatever the delimiter, the order and the letter case. Titles above it, blank
 * rows and other columns are passed over. An empty cell in a required column is an error. */
CsvFile *csv_file_read(const char *path, const CsvColumn *columns, GError **error);
/* The same with the user's word on the encoding and the columns. */
CsvFile *csv_file_read_as(const char *path, const CsvColumn *columns, TextOptions options,
                          GError **error);
/* A file without a header, whose columns are these in this order, the first a number. */
CsvFile *csv_file_read_bare(const char *path, const CsvColumn *columns, const char *encoding,
                            GError **error);
void csv_file_free(CsvFile *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvFile, csv_file_free)

/* Whether the file has a header with the required columns. */
bool csv_file_has_columns(const char *path, const CsvColumn *columns);
bool csv_file_has_columns_as(const char *path, const CsvColumn *columns, TextOptions options);

/* The cells of the first row of a file without a header; none when it cannot be read. */
GPtrArray *csv_first_bare_row_new(const char *path, const char *encoding);

/* A column's heading as the file spells it; NULL when an optional one is missing. */
const char *csv_heading(const CsvFile *csv, int column);
TimeUnit csv_unit(const CsvFile *csv, int column);
/* "'Behavior' as step, 'Stop (s)' as end" for the columns that go by another name; or NULL. */
char *csv_roles_new(const CsvFile *csv);

int csv_rows(const CsvFile *csv);
int csv_line(const CsvFile *csv, int row); /* in the file, from 1 */
/* column indexes the table that the file was read with. An empty or missing cell is "". */
const char *csv_text(const CsvFile *csv, int row, int column);
/* The headings of the columns that were not asked for, one by one; NULL past the last. */
const char *csv_other_heading(const CsvFile *csv, int index);
/* Of those that hold anything, one with no heading or with another's becomes "column N". */
void csv_name_other_columns(CsvFile *csv);
/* The row's filled cells in those columns, as text by heading; or NULL when there are none. */
json_t *csv_other_cells_new(const CsvFile *csv, int row);
/* Both take a decimal point or comma, and leave *value as it was when the cell is empty. */
bool csv_number(const CsvFile *csv, int row, int column, double *value, GError **error);
/* A time from 0 to LIMIT_SECONDS: 72.5, 1:12.5 or 0:01:12.5. */
bool csv_seconds(const CsvFile *csv, int row, int column, double *value, GError **error);
/* Also frame numbers and timecodes (00:01:12:15), at that many frames a second; 0 if unknown. */
bool csv_seconds_at(const CsvFile *csv, int row, int column, double rate, double *value,
                    GError **error);

/* Appends a cell of text, without a delimiter. It is quoted where needed, and one that a
 * spreadsheet would run as a formula gets an apostrophe before it, which csv_text drops again. */
void csv_append_text(GString *out, const char *text);
/* A scanned cell without that apostrophe. */
const char *csv_cell_text(const char *cell);
