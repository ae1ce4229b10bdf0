#include "features/chunk.h"

#include "features/clip_window.h"
#include "nn/safetensors.h"

enum {
    /* One row in this many gets a thumbnail, which fits this box. */
    THUMBNAIL_ROWS = 2,
    THUMBNAIL_WIDTH = 224,
    THUMBNAIL_HEIGHT = 168,
    CHUNK_THUMBNAILS = CHUNK_ROWS / THUMBNAIL_ROWS,
};

struct ChunkMaker {
    Stretch stretch;
    Job *job;
    BackboneStream *stream;
    int columns;
    Video *video;
    int row; /* the last one drawn, which `picture` holds */
    Picture picture, previous, thumbnail;
    ClipWindow clip;
    Video *clip_video; /* since a clip reaches past its sample */
    Motion *motion;    /* NULL where there is none to measure */
    Picture earlier;   /* for it */
    bool met_damage;
};

int stretch_rows(Stretch stretch) {
    const Recording *recording = stretch.recording;
    return (int)sample_count(recording->end - recording->start, recording->rate);
}

int stretch_thumbnails(Stretch stretch) {
    return (stretch_rows(stretch) + THUMBNAIL_ROWS - 1) / THUMBNAIL_ROWS;
}

int chunk_rows(Stretch stretch, int chunk) {
    return MIN(CHUNK_ROWS, stretch_rows(stretch) - chunk * CHUNK_ROWS);
}

/* The middle of the row's time. */
static double sample_time(const Recording *recording, int row) {
    double time = recording->start + (row + 0.5) / recording->rate;
    return row == 0 ? fmin(time, (recording->start + recording->end) / 2) : time;
}

static double gap_of(Stretch stretch) {
    return motion_gap(stretch.recording->frame_rate, stretch.recording->rate);
}

static Hash key_without_motion(Stretch stretch, int chunk) {
    const Recording *recording = stretch.recording;
    Hash key =
        hash_of("chunk %s %s %" PRIx64 " %" PRIx64 " %d %d%s%s", stretch.survey->content.text,
                recipe_hash(stretch.recipe).text, double_bits(sample_time(recording, 0)),
                double_bits(recording->rate), chunk, chunk_rows(stretch, chunk),
                stretch.survey->untagged_hd && !stretch.recipe->format_1 ? " bt709" : "",
                stretch.survey->extent.paused ? " paused" : "");
    int clip = stretch.recipe->options.clip;
    return clip > 1 ? hash_of("%s clip %d to %" PRIx64, key.text, clip, double_bits(recording->end))
                    : key;
}

Hash chunk_key(Stretch stretch, int chunk) {
    Hash key = key_without_motion(stretch, chunk);
    return stretch.recipe->motion
               ? hash_of("%s motion %d %" PRIx64 " from %" PRIx64, key.text, MOTION_VERSION,
                         double_bits(gap_of(stretch)), double_bits(stretch.recording->start))
               : key;
}

Hash chunk_twin_key(Stretch stretch, int chunk) {
    Recipe twin = *stretch.recipe;
    twin.motion = !twin.motion;
    return chunk_key((Stretch){stretch.recording, stretch.survey, &twin}, chunk);
}

ChunkMaker *chunk_maker_new(Stretch stretch, const Backbone *backbone, Job *job, GError **error) {
    g_autoptr(ChunkMaker) maker = g_new(ChunkMaker, 1);
    *maker = (ChunkMaker){stretch, job, backbone_stream_new(backbone, error),
                          backbone_columns(backbone)};
    FrameSize size = stretch.recipe->options.size;
    bool made = maker->stream && picture_alloc(&maker->picture, size.width, size.height, error) &&
                picture_alloc(&maker->previous, size.width, size.height, error);
    if (made && stretch.recipe->motion && gap_of(stretch) > 0)
        made = picture_alloc(&maker->earlier, size.width, size.height, error) &&
               (maker->motion = motion_new(size.width, size.height, error));
    return made ? g_steal_pointer(&maker) : NULL;
}

void chunk_maker_free(ChunkMaker *maker) {
    if (!maker)
        return;
    backbone_stream_free(maker->stream);
    video_free(maker->video);
    video_free(maker->clip_video);
    clip_window_clear(&maker->clip);
    picture_clear(&maker->picture);
    picture_clear(&maker->previous);
    picture_clear(&maker->thumbnail);
    picture_clear(&maker->earlier);
    motion_free(maker->motion);
    g_free(maker);
}

static bool open_video(ChunkMaker *maker, GError **error) {
    Stretch stretch = maker->stretch;
    VideoOptions options = {stretch.recipe->crop, stretch.survey->extent.frame_rate, maker->job,
                            stretch.recording->chapters, stretch.recipe->format_1};
    video_free(maker->video);
    maker->row = -1;
    if (maker->motion)
        motion_forget(maker->motion);
    g_clear_pointer(&maker->clip_video, video_free);
    clip_window_clear(&maker->clip);
    maker->video = video_open(stretch.recording->path, options, error);
    if (maker->video && stretch.recipe->options.clip > 1 &&
        !(maker->clip_video = video_open(stretch.recording->path, options, error)))
        return false;
    return maker->video && video_picture_alloc(maker->video, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT,
                                               &maker->thumbnail, error);
}

/* The time of the frame that a row's is compared with, or NAN. */
static double earlier_time(const ChunkMaker *maker, int row) {
    double time = sample_time(maker->stretch.recording, row) - gap_of(maker->stretch);
    return maker->motion && time >= maker->stretch.recording->start ? time : NAN;
}

static bool draw_earlier(ChunkMaker *maker, double time, GError **error) {
    if (!video_advance(maker->video, time, error))
        return false;
    double shown = video_frame(maker->video).time;
    if (motion_has(maker->motion, shown))
        return true;
    if (!video_picture(maker->video, maker->earlier, error))
        return false;
    motion_add(maker->motion, maker->earlier, shown);
    return true;
}

static bool draw(ChunkMaker *maker, int row, GError **error) {
    Picture spare = maker->previous;
    maker->previous = maker->picture;
    maker->picture = spare;
    maker->row = row;
    double since = earlier_time(maker, row);
    if (!job_progress(maker->job, NULL, 0, 0, error) ||
        (!isnan(since) && !draw_earlier(maker, since, error)) ||
        !video_advance(maker->video, sample_time(maker->stretch.recording, row), error) ||
        !video_picture(maker->video, maker->picture, error))
        return false;
    if (maker->motion)
        motion_add(maker->motion, maker->picture, video_frame(maker->video).time);
    return true;
}

static bool draw_in_clip(double time, Picture picture, void *data, GError **error) {
    ChunkMaker *maker = data;
    return video_advance(maker->clip_video, maker->stretch.recording->start + time, error) &&
           video_picture(maker->clip_video, picture, error);
}

static bool move_clip(ChunkMaker *maker, int row, GError **error) {
    const Recording *recording = maker->stretch.recording;
    return clip_window_move(&maker->clip, maker->stretch.recipe->options, recording->rate,
                            recording->end - recording->start, row, draw_in_clip, maker, error);
}

/* Leaves the maker as if it had just drawn the row before. */
static bool arrive(ChunkMaker *maker, int row, GError **error) {
    if (maker->video && maker->row == row - 1)
        return true;
    /* With more samples than frames, the earlier frame is that of a row further back. */
    double back = maker->motion ? gap_of(maker->stretch) * maker->stretch.recording->rate : 0;
    bool done = open_video(maker, error);
    for (int before = MAX(0, row - MAX(1, (int)ceil(back))); done && before < row; before++)
        done = draw(maker, before, error);
    return done;
}

static bool add_thumbnail(ChunkMaker *maker, GPtrArray *jpegs, GError **error) {
    GBytes *jpeg = video_picture(maker->video, maker->thumbnail, error)
                       ? picture_to_jpeg(maker->thumbnail, error)
                       : NULL;
    if (jpeg)
        g_ptr_array_add(jpegs, jpeg);
    return jpeg != NULL;
}

typedef struct {
    char text[32];
} TensorName;

static TensorName thumbnail_name(int index) {
    TensorName name;
    g_snprintf(name.text, sizeof name.text, "thumbnail.%d", index);
    return name;
}

static GBytes *encode(Matrix rows, const GPtrArray *jpegs, GError **error) {
    StoredTensor tensors[1 + CHUNK_THUMBNAILS] = {stored_matrix("rows", rows)};
    TensorName names[CHUNK_THUMBNAILS];
    for (int i = 0; i < (int)jpegs->len; i++) {
        size_t size = 0;
        const void *bytes = g_bytes_get_data(jpegs->pdata[i], &size);
        names[i] = thumbnail_name(i);
        tensors[1 + i] = (StoredTensor){names[i].text, "U8", 1, {(int64_t)size}, bytes, size};
    }
    return safetensors_encode(tensors, 1 + (int)jpegs->len, error);
}

/* The leading columns of the rows that a twin holds, if it is sound. */
static bool copy_twin(GBytes *twin, Matrix rows, int columns) {
    g_auto(Matrix) known = {0};
    if (!twin || !chunk_read_rows(twin, &known, NULL) || known.rows != rows.rows ||
        known.cols < columns)
        return false;
    for (int i = 0; i < rows.rows; i++)
        memcpy(matrix_row(rows, i), matrix_row(known, i), columns * sizeof(float));
    return true;
}

GBytes *chunk_make(ChunkMaker *maker, int chunk, GBytes *twin, GError **error) {
    int first = chunk * CHUNK_ROWS;
    g_auto(Matrix) rows = {0};
    g_autoptr(GPtrArray) jpegs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (!matrix_alloc(&rows, chunk_rows(maker->stretch, chunk),
                      maker->columns + recipe_motion_columns(maker->stretch.recipe), error) ||
        !arrive(maker, first, error))
        return NULL;
    bool known = copy_twin(twin, rows, maker->columns);
    for (int i = 0; i < rows.rows; i++) {
        if (!draw(maker, first + i, error) || !move_clip(maker, first + i, error) ||
            (i % THUMBNAIL_ROWS == 0 && !add_thumbnail(maker, jpegs, error)))
            return NULL;
        BackboneFrame frame = {.pixels = maker->picture.rgb,
                               .previous = first + i > 0 ? maker->previous.rgb : NULL,
                               .restart = i == 0,
                               .clip = maker->clip.frames.rgb};
        if (!known && !backbone_stream_next(maker->stream, frame, matrix_row(rows, i), error))
            return NULL;
        if (maker->motion)
            motion_describe(maker->motion, earlier_time(maker, first + i),
                            matrix_row(rows, i) + maker->columns);
    }
    maker->met_damage |= video_damaged(maker->video);
    if (!survey_check_current(maker->stretch.survey, maker->stretch.recording->path, error))
        return NULL;
    return encode(rows, jpegs, error);
}

bool chunk_maker_met_damage(const ChunkMaker *maker) {
    return maker->met_damage;
}

bool chunk_read_rows(GBytes *bytes, Matrix *rows, GError **error) {
    g_autoptr(Safetensors) file = safetensors_parse(bytes, "the cache", error);
    return file && safetensors_read(file, "rows", rows, error);
}

bool chunk_read_thumbnails(GBytes *bytes, Stretch stretch, int chunk, int stride,
                           GArray *thumbnails, GError **error) {
    g_autoptr(Safetensors) file = safetensors_parse(bytes, "the cache", error);
    for (int i = 0; file && i < CHUNK_THUMBNAILS; i++) {
        int number = chunk * CHUNK_THUMBNAILS + i;
        const StoredTensor *jpeg = safetensors_find(file, thumbnail_name(i).text);
        if (!jpeg || number % stride != 0)
            continue;
        Thumbnail thumbnail = {sample_time(stretch.recording, number * THUMBNAIL_ROWS),
                               g_bytes_new(jpeg->bytes, jpeg->size)};
        g_array_append_val(thumbnails, thumbnail);
    }
    return file != NULL;
}
