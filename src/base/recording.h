/* One performance of the task: where it is, and what has been sampled from it. */
#pragma once

#include "base/matrix.h"
#include "base/segments.h"

typedef enum { RECORDING_VIDEO, RECORDING_PICTURES, RECORDING_TABLE } RecordingKind;

typedef struct {
    double time;
    GBytes *jpeg;
} Thumbnail;

/* Row i of its features stands for the time from start + i / rate to the next row's; the last
 * row reaches to end. Times are the file's own plus the offset, so a stretch of a video does not
 * start at 0. */
typedef struct {
    char *name;
    char *path;      /* a video, a picture, a folder of pictures, or a table */
    char *task;      /* from a list, or NULL */
    json_t *columns; /* its list's other columns, such as "operator", as text; or NULL */
    json_t
        *chapters; /* the files in which a video goes on, as media/chapters.h has them; or NULL */
    RecordingKind kind;
    double start, end;  /* end is INFINITY until the recording has been sampled */
    double rate;        /* rows a second */
    double frame_rate;  /* of the original frames, on average */
    Matrix features;    /* reduced; empty until a stage fills it */
    GArray *thumbnails; /* of Thumbnail, in time order; empty for a table */
    double offset;      /* the time at which the file's own is 0 */
    double listed_rate; /* of a table's rows or a folder's pictures, where a list says; or 0 */
    /* NULL for a recording that is just its file. Otherwise the files of all its streams, each a
     * Recording in its file's own times; path, kind and offset above are then the first's. A part
     * that follows the one before it has an offset of NAN until it is prepared. */
    GPtrArray *parts;
    char *stream; /* of a part; NULL where nothing names it */
} Recording;

Recording *recording_new(const char *name, const char *path, RecordingKind kind);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* Takes the part. The recording's file is that of its first. */
void recording_add_part(Recording *recording, Recording *part);
/* Makes the recording's file, with its kind, chapters and offset, that of another. */
void recording_take_file(Recording *recording, const Recording *from);

/* An array that owns its recordings. */
GPtrArray *recordings_new(void);
/* The index of the recording of that name, or -1. */
int recordings_index(const GPtrArray *recordings, const char *name);

static inline Recording *recordings_at(const GPtrArray *recordings, int index) {
    return g_ptr_array_index(recordings, index);
}

/* When a row starts; for the row after the last, when the recording ends. */
double recording_time(const Recording *recording, int row);
/* Give or take a sample. */
bool recording_has_time(const Recording *recording, double time);
/* The row that holds a time, clamped to the rows that there are. */
int recording_row(const Recording *recording, double time);
/* The rows from *first up to *end are those whose middle lies in the stretch; there may be none. */
void recording_rows(const Recording *recording, double from, double to, int *first, int *end);
/* The thumbnail nearest to a time, or NULL when there is none. */
const Thumbnail *recording_thumbnail(const Recording *recording, double time);

/* What a row can be, besides the index of a step. */
enum { ROW_BACKGROUND = -1, ROW_UNKNOWN = -2 };

/* A step for each row of a recording. */
typedef struct {
    int rows;
    int *step;
    float *confidence; /* from 0 to 1 */
} Labelling;

/* Every row starts as ROW_UNKNOWN. */
bool labelling_alloc(Labelling *labelling, int rows, GError **error);
void labelling_clear(Labelling *labelling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Labelling, labelling_clear)
