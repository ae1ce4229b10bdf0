#include "base/recording.h"

static void thumbnail_clear(void *thumbnail) {
    g_bytes_unref(((Thumbnail *)thumbnail)->jpeg);
}

Recording *recording_new(const char *name, const char *path, RecordingKind kind) {
    Recording *recording = g_new(Recording, 1);
    *recording = (Recording){
        .name = g_strdup(name),
        .path = g_strdup(path),
        .kind = kind,
        .end = INFINITY,
        .thumbnails = g_array_new(false, false, sizeof(Thumbnail)),
    };
    g_array_set_clear_func(recording->thumbnails, thumbnail_clear);
    return recording;
}

void recording_free(Recording *recording) {
    if (!recording)
        return;
    g_free(recording->name);
    g_free(recording->path);
    g_free(recording->task);
    json_decref(recording->columns);
    json_decref(recording->chapters);
    matrix_clear(&recording->features);
    g_array_unref(recording->thumbnails);
    g_clear_pointer(&recording->parts, g_ptr_array_unref);
    g_free(recording->stream);
    g_free(recording);
}

void recording_add_part(Recording *recording, Recording *part) {
    if (!recording->parts) {
        recording->parts = recordings_new();
        recording_take_file(recording, part);
    }
    g_ptr_array_add(recording->parts, part);
}

void recording_take_file(Recording *recording, const Recording *from) {
    g_free(recording->path);
    json_decref(recording->chapters);
    recording->path = g_strdup(from->path);
    recording->chapters = json_incref(from->chapters);
    recording->kind = from->kind;
    recording->offset = from->offset;
    recording->frame_rate = from->frame_rate;
    recording->listed_rate = from->listed_rate;
}

GPtrArray *recordings_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
}

int recordings_index(const GPtrArray *recordings, const char *name) {
    for (int i = 0; i < (int)recordings->len; i++)
        if (g_str_equal(recordings_at(recordings, i)->name, name))
            return i;
    return -1;
}

double recording_time(const Recording *recording, int row) {
    if (row >= recording->features.rows)
        return recording->end;
    return fmin(recording->start + row / recording->rate, recording->end);
}

bool recording_has_time(const Recording *recording, double time) {
    double sample = 1 / recording->rate;
    return time >= recording->start - sample && time <= recording->end + sample;
}

/* Times are written to the millisecond, so one that is this early still means the next row. */
static const double WRITTEN_ERROR = 5e-4;

int recording_row(const Recording *recording, double time) {
    double slack = fmin(WRITTEN_ERROR * recording->rate, 0.25);
    double row = floor((time - recording->start) * recording->rate + slack);
    return (int)fmax(0, fmin(row, recording->features.rows - 1));
}

static int rows_before(const Recording *recording, double time) {
    if (time >= recording->end - WRITTEN_ERROR)
        return recording->features.rows;
    double rows = ceil((time - recording->start) * recording->rate - 0.5);
    return (int)fmax(0, fmin(rows, recording->features.rows));
}

void recording_rows(const Recording *recording, double from, double to, int *first, int *end) {
    *first = rows_before(recording, from);
    *end = MAX(*first, rows_before(recording, to));
}

const Thumbnail *recording_thumbnail(const Recording *recording, double time) {
    const Thumbnail *nearest = NULL;
    for (guint i = 0; i < recording->thumbnails->len; i++) {
        const Thumbnail *thumbnail = &g_array_index(recording->thumbnails, Thumbnail, i);
        if (!nearest || fabs(thumbnail->time - time) < fabs(nearest->time - time))
            nearest = thumbnail;
    }
    return nearest;
}

bool labelling_alloc(Labelling *labelling, int rows, GError **error) {
    labelling_clear(labelling);
    labelling->step = alloc_new(int, rows, error);
    labelling->confidence = labelling->step ? alloc_new(float, rows, error) : NULL;
    if (!labelling->confidence)
        return false;
    labelling->rows = rows;
    for (int i = 0; i < rows; i++)
        labelling->step[i] = ROW_UNKNOWN;
    return true;
}

void labelling_clear(Labelling *labelling) {
    g_free(labelling->step);
    g_free(labelling->confidence);
    *labelling = (Labelling){0};
}
