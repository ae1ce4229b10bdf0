#include "features/table.h"

#include "base/files.h"
#include "base/limits.h"
#include "formats/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { NOTE_FORMAT = 1 };

void table_clear(Table *table) {
    recipe_clear(&table->recipe);
    text_table_clear(&table->text);
    g_clear_pointer(&table->picks, g_array_unref);
    *table = (Table){0};
}

static char *note_path_new(const char *path) {
    return g_strconcat(path, ".json", NULL);
}

static char *motion_path_new(const char *path) {
    return g_strconcat(path, ".motion", NULL);
}

/* A table that was copied without its motion still has its pictures. */
static bool find_motion(const char *path, Table *table, GError **error) {
    g_autofree char *motion_path = motion_path_new(path);
    g_auto(Matrix) motion = {0};
    if (!g_file_test(motion_path, G_FILE_TEST_EXISTS))
        return true;
    if (!npy_read(motion_path, false, &motion, error))
        return false;
    if (motion.rows != table->rows || motion.cols != MOTION_COLUMNS)
        return fail(error, ERROR_INPUT,
                    "%s does not fit the %d rows of its table; delete it, or make both again",
                    motion_path, table->rows);
    table->recipe.motion = true;
    table->recipe.columns = table->cols += MOTION_COLUMNS;
    return true;
}

static void copy_columns(Matrix to, int at, Matrix from, int first, int count) {
    for (int t = 0; t < to.rows; t++)
        memcpy(matrix_row(to, t) + at, matrix_row(from, t) + first, count * sizeof(float));
}

/* Leaves the values as they are if the two no longer fit. */
static bool add_motion(const char *path, Matrix *values, GError **error) {
    g_autofree char *motion_path = motion_path_new(path);
    g_auto(Matrix) motion = {0}, still = {0};
    if (!npy_read(motion_path, false, &motion, error))
        return false;
    if (motion.rows != values->rows)
        return true;
    still = matrix_steal(values);
    if (!matrix_alloc(values, still.rows, still.cols + motion.cols, error))
        return false;
    copy_columns(*values, 0, still, 0, still.cols);
    copy_columns(*values, still.cols, motion, 0, motion.cols);
    return true;
}

static bool read_note(const char *path, Table *table, GError **error) {
    g_autofree char *note_path = note_path_new(path);
    if (!g_file_test(note_path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(json_t) note = file_read_json(note_path, error);
    if (!note)
        return false;
    double format = json_get_number(note, "stepwise_features");
    if (isnan(format))
        return true;
    if (format > NOTE_FORMAT)
        return fail(error, ERROR_INPUT,
                    "%s has format %g, and this stepwise reads up to %d; upgrade stepwise",
                    note_path, format, NOTE_FORMAT);
    table->has_note = true;
    table->rate = json_get_number(note, "rate");
    table->start = json_get_number(note, "start");
    table->end = json_get_number(note, "end");
    table->frame_rate = json_get_number(note, "frame_rate");
    if (!(table->rate >= RECIPE_LEAST_RATE && table->rate <= RECIPE_MOST_RATE &&
          table->frame_rate > 0 && table->start >= 0 && table->end <= LIMIT_SECONDS &&
          sample_count(table->end - table->start, table->rate) == table->rows))
        return fail(error, ERROR_INPUT,
                    "%s does not fit the %d rows of its table; delete it, and give --rate",
                    note_path, table->rows);
    const json_t *recipe = json_object_get(note, "recipe");
    if (json_is_object(recipe) && !recipe_from_json(&table->recipe, recipe, note_path, error))
        return false;
    /* A table that the user has reworked keeps its times, but no longer follows the recipe. */
    if (table->recipe.columns != table->cols)
        recipe_clear(&table->recipe);
    return !table->recipe.backbone || table->recipe.motion ||
           json_get_number(note, "motion") != MOTION_VERSION || find_motion(path, table, error);
}

static bool read_whole(const char *path, TextTableOptions options, TextTable *whole,
                       GError **error) {
    return path_has_extension(path, ".npy")
               ? npy_read(path, options.transposed, &whole->values, error)
               : text_table_read(path, options, whole, error);
}

bool table_check(const char *path, TextTableOptions options, Table *table, GError **error) {
    /* Which way time runs is not known yet, so it is read whichever way the limits allow. */
    int rows = 0, cols = 0;
    if (path_has_extension(path, ".npy") && !npy_shape(path, &rows, &cols, error))
        return false;
    bool turned = options.transposed = cols > LIMIT_COLUMNS && rows <= LIMIT_COLUMNS;
    table->options = options;
    if (!read_whole(path, options, &table->text, error))
        return false;
    g_auto(Matrix) values = matrix_steal(&table->text.values);
    g_autofree double *times = g_steal_pointer(&table->text.times);
    table->rows = turned ? values.cols : values.rows;
    table->cols = turned ? values.rows : values.cols;
    if (matrix_size(values) == 0)
        return fail(error, ERROR_INPUT, "%s holds no numbers; write one row for each sample", path);
    table->has_times = times != NULL;
    table->first_time = times ? times[0] : 0;
    table->last_time = times ? times[values.rows - 1] : 0;
    return read_note(path, table, error);
}

static void copy_row(float *to, const float *from, int cols, const GArray *picks) {
    if (!picks)
        memcpy(to, from, cols * sizeof(float));
    for (int c = 0; picks && c < cols; c++)
        to[c] = g_array_index(picks, int, c) < 0 ? 0 : from[g_array_index(picks, int, c)];
}

bool table_read(const Table *table, const Recording *recording, Matrix *features, GError **error) {
    g_auto(TextTable) whole = {0};
    TextTableOptions options = table->options;
    options.transposed = table->transposed;
    if (!read_whole(recording->path, options, &whole, error) ||
        (table->recipe.motion && whole.values.cols < table->cols &&
         !add_motion(recording->path, &whole.values, error)))
        return false;
    Matrix values = whole.values;
    if (values.rows != table_samples(table) || values.cols != table_columns(table) ||
        (table->time_scale > 0 && !whole.times))
        return fail(error, ERROR_INPUT,
                    "%s changed while it was being read; wait until it is complete",
                    recording->path);
    int rows = (int)sample_count(recording->end - recording->start, recording->rate);
    if (rows == values.rows && recording->rate == table->rate && !table->time_scale &&
        !table->picks) {
        matrix_clear(features);
        *features = matrix_steal(&whole.values);
        return true;
    }
    if (!matrix_alloc(features, rows, table->picks ? (int)table->picks->len : values.cols, error))
        return false;
    /* A sample is the row in force at its middle, as a video's is the frame shown then. */
    for (int i = 0, from = 0; i < rows; i++) {
        double time = recording->start + (i + 0.5) / recording->rate;
        if (!table->time_scale)
            from = (int)fmin((time - table->start) * table->rate + 1e-6, values.rows - 1);
        while (table->time_scale && from + 1 < values.rows &&
               whole.times[from + 1] * table->time_scale <= time)
            from++;
        copy_row(matrix_row(*features, i), matrix_row(values, from), features->cols, table->picks);
    }
    return true;
}

static bool move(const char *from, const char *to, GError **error) {
    return g_rename(from, to) == 0 ||
           fail(error, ERROR_IO, "cannot write %s (%s); choose another place", to,
                g_strerror(errno));
}

/* The old table goes before its note does, so that none ever stands beside a wrong note. */
static bool move_in(const TableWriter *writer, const char *note_aside, GError **error) {
    const char *path = writer->path;
    g_autofree char *note_path = note_path_new(path), *motion_path = motion_path_new(path);
    g_autofree char *motion_aside = motion_path_new(writer->aside);
    g_autofree char *folder = g_path_get_dirname(path);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    g_autofree char *old_note = file_read(note_path, LIMIT_HEADER, NULL, NULL);
    g_autofree char *new_note = file_read(note_aside, LIMIT_HEADER, NULL, NULL);
    if (g_strcmp0(old_note, new_note) != 0)
        g_unlink(path);
    if (!writer->motion)
        g_unlink(motion_path);
    bool moved = move(note_aside, note_path, error) &&
                 (!writer->motion || move(motion_aside, motion_path, error)) &&
                 move(writer->aside, path, error);
    if (lock >= 0)
        close(lock);
    return moved;
}

TableWriter table_writer(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *unique = g_uuid_string_random();
    return (TableWriter){g_strdup(path), g_strdup_printf("%s/.%s", folder, unique)};
}

void table_writer_clear(TableWriter *writer) {
    g_autofree char *note_aside = note_path_new(writer->aside);
    g_autofree char *motion_aside = motion_path_new(writer->aside);
    g_unlink(writer->aside);
    g_unlink(motion_aside);
    g_unlink(note_aside);
    g_free(writer->aside);
    g_free(writer->path);
}

static bool write_columns(const char *path, RowBlock block, int first, int count, GError **error) {
    g_auto(Matrix) part = {0};
    if (count < block.rows.cols) {
        if (!matrix_alloc(&part, block.rows.rows, count, error))
            return false;
        copy_columns(part, 0, block.rows, first, count);
        block.rows = part;
    }
    return block.first == 0 ? npy_write(path, block.rows, error)
                            : npy_append(path, block.first, block.rows, error);
}

bool table_writer_add(RowBlock block, void *writer, GError **error) {
    const TableWriter *own = writer;
    g_autofree char *motion_aside = motion_path_new(own->aside);
    int still = block.rows.cols - (own->motion ? MOTION_COLUMNS : 0);
    bool written =
        write_columns(own->aside, block, 0, still, error) &&
        (!own->motion || write_columns(motion_aside, block, still, MOTION_COLUMNS, error));
    if (!written)
        g_prefix_error(error, "%s: ", own->path);
    return written;
}

bool table_writer_finish(TableWriter *writer, const Recording *recording, const json_t *recipe,
                         GError **error) {
    g_autoptr(json_t) still = recipe_json_still_new(recipe);
    g_autoptr(json_t) note =
        json_pack("{si sf sf sf sf sO?}", "stepwise_features", NOTE_FORMAT, "rate", recording->rate,
                  "start", recording->start, "end", recording->end, "frame_rate",
                  recording->frame_rate, "recipe", still);
    if (writer->motion)
        json_object_set_new(note, "motion", json_integer(MOTION_VERSION));
    g_autofree char *note_aside = note_path_new(writer->aside);
    return file_write_json(note_aside, note, error) && move_in(writer, note_aside, error);
}
