#include "media/contact_sheet.h"

#include "media/caption.h"
#include "media/playback.h"

enum { CELL_WIDTH = 320, MOST_HEIGHT = 400, GAP = 12, CAPTION_LINES = 2 };
enum { LEAST_IN_FULL_ROW = 4, MOST_MOMENTS = 1024 };

/* The largest picture of that shape that fits a cell. */
static bool cell_alloc(Picture *picture, int width, int height, GError **error) {
    double scale = fmin((double)CELL_WIDTH / width, (double)MOST_HEIGHT / height);
    return picture_alloc(picture, MAX(1, (int)lround(width * scale)),
                         MAX(1, (int)lround(height * scale)), error);
}

static bool read_moment(Moment moment, Picture *picture, Job *job, GError **error) {
    const Recording *recording = moment.recording;
    const Thumbnail *thumbnail = recording_thumbnail(recording, moment_time(moment));
    if (thumbnail && !g_file_test(recording->path, G_FILE_TEST_EXISTS))
        return picture_from_jpeg(picture, thumbnail->jpeg, error) &&
               cell_alloc(picture, picture->width, picture->height, error) &&
               picture_from_jpeg(picture, thumbnail->jpeg, error);
    g_auto(Playback) playback = {0};
    if (!playback_open(&playback, recording, job, error))
        return false;
    VideoInfo info = video_info(playback.video);
    return cell_alloc(picture, info.width, info.height, error) &&
           playback_show(&playback, moment_time(moment), *picture, error);
}

typedef struct {
    const Moment *moments;
    Picture *pictures;
    int count;
    Job *job;
} Sheet;

static void sheet_clear(Sheet *sheet) {
    for (int i = 0; sheet->pictures && i < sheet->count; i++)
        picture_clear(&sheet->pictures[i]);
    g_free(sheet->pictures);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)

static bool read_cell(int index, void *data, GError **error) {
    Sheet *sheet = data;
    return read_moment(sheet->moments[index], &sheet->pictures[index], sheet->job, error);
}

static bool draw_sheet(const Sheet *sheet, Picture *picture, GError **error) {
    int count = sheet->count, height = 0;
    for (int i = 0; i < count; i++)
        height = MAX(height, sheet->pictures[i].height);
    int columns = MIN(count, MAX(LEAST_IN_FULL_ROW, (int)ceil(sqrt(count))));
    int across = CELL_WIDTH + GAP, down = height + CAPTION_LINES * CAPTION_LINE + GAP;
    int rows = (count + columns - 1) / columns;
    g_autofree Caption *captions = alloc_new(Caption, count, error);
    if (!captions || !picture_alloc(picture, GAP + columns * across, GAP + rows * down, error))
        return false;
    canvas_fill(*picture, CAPTION_BACKDROP);
    for (int i = 0; i < count; i++) {
        Picture cell = sheet->pictures[i];
        int x = GAP + i % columns * across, y = GAP + i / columns * down;
        canvas_paste(*picture, cell, x, y + height - cell.height);
        captions[i] =
            (Caption){x, y + height + 2, CELL_WIDTH, CAPTION_LINES, sheet->moments[i].caption};
    }
    captions_draw(*picture, captions, count, sheet->job);
    return true;
}

bool contact_sheet_write(const Moment *moments, int count, const char *path, Job *job,
                         GError **error) {
    if (count < 1 || count > MOST_MOMENTS)
        return fail(error, ERROR_LIMIT,
                    "%s would hold %d pictures, but a sheet takes 1 to %d; ask for fewer", path,
                    count, MOST_MOMENTS);
    g_auto(Sheet) sheet = {moments, alloc_new(Picture, count, error), count, job};
    g_auto(Picture) picture = {0};
    return sheet.pictures && job_parallel(job, "Reading frames", count, read_cell, &sheet, error) &&
           draw_sheet(&sheet, &picture, error) && picture_write(picture, path, error);
}
