#include "features/held.h"

#include "base/limits.h"
#include "features/clip_window.h"
#include "media/upright.h"

#include <string.h>

/* Rows that are made at once, and so held at full width. */
enum { BLOCK_ROWS = 16 * BACKBONE_RUN };

bool held_check_shape(Held held, const Recipe *recipe, GError **error) {
    if (held.count == 0 || (!held.rows && !held.frames))
        return fail(error, ERROR_INPUT,
                    "there is nothing to segment; give at least one row or frame");
    if (held.rows)
        return recipe_reads_columns(recipe, held.columns) ||
               fail(error, ERROR_INPUT,
                    "the rows have %zu columns but the procedure has %d; use one extractor for all "
                    "recordings, with time down the rows",
                    held.columns, recipe->columns);
    if (!recipe->backbone)
        return fail(error, ERROR_INPUT,
                    "the procedure was learned from feature tables, so it cannot read frames; give "
                    "rows of %d features",
                    recipe->columns);
    return (held.width > 0 && held.height > 0 && held.width <= LIMIT_PIXELS / held.height) ||
           fail(error, ERROR_LIMIT, "the frames are %zux%zu; give them from 1 to %d pixels",
                held.width, held.height, LIMIT_PIXELS);
}

Recording *held_recording_new(Held held, const Recipe *recipe, GError **error) {
    if (!held_check_shape(held, recipe, error))
        return NULL;
    double usual = held.frames ? recipe->picture_rate : recipe_table_rate(recipe);
    double rate = held.rate == 0 ? usual : rate_as_stored(held.rate);
    if (!(rate >= RECIPE_LEAST_RATE && rate <= RECIPE_MOST_RATE)) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "the rate is %g; give a number from %g to %.0f, or 0 for the procedure's",
                    held.rate, RECIPE_LEAST_RATE, RECIPE_MOST_RATE);
        return NULL;
    }
    double seconds = (double)held.count / rate, rows = sample_count(seconds, recipe->rate);
    if (rows > LIMIT_ROWS || seconds > LIMIT_SECONDS) {
        g_set_error(error, STEPWISE_ERROR, ERROR_LIMIT,
                    "that would be %.0f samples over %.0f s, past the limit of %d samples or %d s; "
                    "check the rate, or split it",
                    rows, seconds, LIMIT_ROWS, LIMIT_SECONDS);
        return NULL;
    }
    Recording *recording =
        recording_new("array", "array", held.frames ? RECORDING_PICTURES : RECORDING_TABLE);
    recording->end = seconds;
    recording->rate = recipe->rate;
    recording->frame_rate = rate;
    return recording;
}

typedef struct {
    Held held;
    const Recording *recording;
    const Recipe *recipe;
    const Backbone *backbone;
    Job *job;
    Framing view;
    RowBlock block;
} Making;

/* A sample is the row or frame in force at its middle. */
static double time_of_row(const Making *making, int row) {
    double time = (row + 0.5) / making->recording->rate;
    return row == 0 && making->held.frames ? fmin(time, making->recording->end / 2) : time;
}

static size_t source_at(const Making *making, double time) {
    return (size_t)fmin(time * making->recording->frame_rate + 1e-6,
                        (double)making->held.count - 1);
}

static bool copy_rows(const Making *making, GError **error) {
    Matrix rows = making->block.rows;
    for (int i = 0; i < rows.rows; i++) {
        size_t source = source_at(making, time_of_row(making, making->block.first + i));
        const float *row = making->held.rows + source * making->held.columns;
        int given = MIN(rows.cols, (int)making->held.columns);
        for (int column = 0; column < given; column++)
            if (!isfinite(row[column]))
                return fail(
                    error, ERROR_INPUT,
                    "row %zu, column %d (counted from 0) is not a finite number; fill it in",
                    source, column);
        memcpy(matrix_row(rows, i), row, given * sizeof *row);
    }
    return true;
}

typedef struct {
    const Making *making;
    Upright *upright;
} Drawing;

static bool draw(double time, Picture picture, void *data, GError **error) {
    const Drawing *drawing = data;
    const Making *making = drawing->making;
    Held held = making->held;
    size_t bytes = held.width * held.height * 3;
    Picture frame = {(int)held.width, (int)held.height,
                     (uint8_t *)held.frames + source_at(making, time) * bytes};
    return job_progress(making->job, NULL, 0, 0, error) &&
           upright_draw_picture(drawing->upright, frame, making->view, picture, error);
}

/* It draws into `spare`. */
static bool describe_motion(Drawing *drawing, Motion *motion, double time, Picture picture,
                            Picture spare, float *columns, GError **error) {
    const Making *making = drawing->making;
    double rate = making->recording->frame_rate, gap = motion_gap(rate, making->recording->rate);
    double since = gap > 0 && time >= gap ? time - gap : NAN;
    if (!isnan(since)) {
        motion_forget(motion);
        if (!draw(since, spare, drawing, error))
            return false;
        motion_add(motion, spare, (double)source_at(making, since) / rate);
        motion_add(motion, picture, (double)source_at(making, time) / rate);
    }
    motion_describe(motion, since, columns);
    return true;
}

static bool embed_run(int run, void *data, GError **error) {
    const Making *making = data;
    RowBlock block = making->block;
    FrameSize size = making->recipe->options.size;
    g_autoptr(BackboneStream) stream = backbone_stream_new(making->backbone, error);
    g_auto(Picture) picture = {0}, previous = {0};
    g_auto(Upright) upright = {0};
    g_auto(ClipWindow) clip = {0};
    Drawing drawing = {making, &upright};
    int first = run * BACKBONE_RUN;
    g_autoptr(Motion) motion =
        stream && making->recipe->motion ? motion_new(size.width, size.height, error) : NULL;
    if (!stream || (making->recipe->motion && !motion) ||
        !picture_alloc(&picture, size.width, size.height, error) ||
        !picture_alloc(&previous, size.width, size.height, error) ||
        (block.first + first > 0 &&
         !draw(time_of_row(making, block.first + first - 1), picture, &drawing, error)))
        return false;
    for (int i = first; i < MIN(first + BACKBONE_RUN, block.rows.rows); i++) {
        Picture spare = previous;
        previous = picture;
        picture = spare;
        if (!draw(time_of_row(making, block.first + i), picture, &drawing, error) ||
            !clip_window_move(&clip, making->recipe->options, making->recording->rate,
                              making->recording->end, block.first + i, draw, &drawing, error))
            return false;
        BackboneFrame frame = {picture.rgb, block.first + i > 0 ? previous.rgb : NULL, i == first,
                               clip.frames.rgb};
        float *row = matrix_row(block.rows, i);
        if (!backbone_stream_next(stream, frame, row, error) ||
            (motion &&
             !describe_motion(&drawing, motion, time_of_row(making, block.first + i), picture,
                              previous, row + backbone_columns(making->backbone), error)))
            return false;
    }
    return true;
}

bool held_scan(Held held, const Recording *recording, const Recipe *recipe,
               const Backbone *backbone, Job *job, BlockVisitor visit, void *data, GError **error) {
    Making making = {held, recording, recipe, backbone, job};
    int total = (int)sample_count(recording->end, recording->rate);
    int width = (int)held.width, height = (int)held.height;
    if (held.frames &&
        backbone_columns(backbone) + recipe_motion_columns(recipe) != recipe->columns)
        return fail(
            error, ERROR_INPUT,
            "the backbone gives %d features where the recipe says %d; restore procedure.json",
            backbone_columns(backbone), recipe->columns - recipe_motion_columns(recipe));
    g_auto(Matrix) rows = {0};
    if ((held.frames &&
         !framing_crop(&making.view, recipe->crop, &width, &height, "a frame", error)) ||
        !matrix_alloc(&rows, MIN(BLOCK_ROWS, total), recipe->columns, error))
        return false;
    for (int first = 0; first < total; first += BLOCK_ROWS) {
        int count = MIN(BLOCK_ROWS, total - first), runs = (count - 1) / BACKBONE_RUN + 1;
        making.block = (RowBlock){matrix_rows(rows, 0, count), first, total};
        bool made = held.frames ? job_parallel(job, NULL, runs, embed_run, &making, error)
                                : copy_rows(&making, error);
        if (!made || !visit(making.block, data, error) ||
            !job_progress(job, held.frames ? "Sampling frames" : NULL, first + count, total, error))
            return false;
    }
    return true;
}
