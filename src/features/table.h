/* A feature table on disk, and the note beside it that says how it was made. */
#pragma once

#include "base/recording.h"
#include "features/recipe.h"
#include "features/row_block.h"

typedef struct {
    int rows, cols; /* as stored */
    bool transposed;
    /* From its note, TABLE.json; or else set by the caller. */
    bool has_note;
    double rate, start, end;
    double frame_rate; /* of the video that it was made from */
    Recipe recipe;     /* without a backbone unless it was made from frames */
} Table;

void table_clear(Table *table);

/* Reads all of it, so that what is wrong with it shows now. */
bool table_check(const char *path, Table *table, GError **error);

static inline int table_columns(const Table *table) {
    return table->transposed ? table->rows : table->cols;
}

static inline int table_samples(const Table *table) {
    return table->transposed ? table->cols : table->rows;
}

/* The recording's stretch of the table, at the recording's rate. */
bool table_read(const Table *table, const Recording *recording, Matrix *features, GError **error);

/* A .npy file and its note, which appear under their names only when they are whole. */
typedef struct {
    char *path, *aside;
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
