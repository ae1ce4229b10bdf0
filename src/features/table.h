/* A feature table on disk, and the note beside it that says how it was made. Motion has a file of
 * its own, TABLE.motion, so that other programs find only the backbone's columns in the table. */
#pragma once

#include "base/recording.h"
#include "features/recipe.h"
#include "features/row_block.h"
#include "formats/text_table.h"

typedef struct {
    int rows, cols; /* as stored, with those of its motion */
    bool transposed;
    /* From its note, TABLE.json; or else set by the caller. */
    bool has_note;
    double rate, start, end;
    double frame_rate; /* of the video that it was made from */
    Recipe recipe;     /* without a backbone unless it was made from frames */

    /* Of text: how it is read, and what it showed, without its values and times. */
    TextTableOptions options;
    TextTable text;
    bool has_times;
    double first_time, last_time;
    bool told; /* its warnings have been given */

    /* Set by the caller. */
    double listed_rate; /* what a list says of its rate, which comes before all else; or 0 */
    double time_scale;  /* seconds in one of its times; 0 where its rows are evenly spaced */
    GArray *picks;      /* of int: its column for each of the recipe's, or -1; NULL by position */
} Table;

void table_clear(Table *table);

/* Reads all of it, so that what is wrong with it shows now. It borrows the options' texts. */
bool table_check(const char *path, TextTableOptions options, Table *table, GError **error);

static inline int table_columns(const Table *table) {
    return table->transposed ? table->rows : table->cols;
}

static inline int table_samples(const Table *table) {
    return table->transposed ? table->cols : table->rows;
}

/* Rows a second by its time column, or 0 without one. */
double table_own_rate(const Table *table);
/* Whether it has a time column that says another rate; never for a rate of 0. */
bool table_disagrees(const Table *table, double rate);
/* Sets its rates, start and end. The given rate comes first, unless it is 0; then the table's own
 * times or note; and then the assumed rate, which is also that of a frame counter. */
void table_set_times(Table *table, double given, double assumed);

/* The recording's stretch of the table, at the recording's rate. */
bool table_read(const Table *table, const Recording *recording, Matrix *features, GError **error);

/* A .npy file and its note, which appear under their names only when they are whole. */
typedef struct {
    char *path, *aside;
    bool motion; /* set it where the rows end with motion's columns */
} TableWriter;

TableWriter table_writer(const char *path);
void table_writer_clear(TableWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableWriter, table_writer_clear)

/* A BlockVisitor. */
bool table_writer_add(RowBlock block, void *writer, GError **error);
/* recipe may be NULL. */
bool table_writer_finish(TableWriter *writer, const Recording *recording, const json_t *recipe,
                         GError **error);

/* Sets `transposed` in tables that must all have one number of features: that of the recipe, if it
 * has one. It fails, and asks, when the shapes leave the answer open. */
bool tables_orient(Table *const *tables, const char *const *paths, int count, const Recipe *recipe,
                   const char *time_axis, Job *job, GError **error);

/* Sets the picks of a table whose columns have those names in any order. `model` is where the
 * names come from, for messages. */
bool table_pair(Table *table, const char *path, char *const *names, const char *model, Job *job,
                GError **error);
