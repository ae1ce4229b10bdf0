/* bench_backbone NAME exact|fast WIDTH HEIGHT GRID THREADS FRAMES.rgb FEATURES.f32
 * Runs a backbone over raw frames, writes the rows, and prints the seconds that a frame took. */
#include "features/backbone.h"
#include "base/files.h"
#include "math/kernels/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    BackboneStream **streams;
    int threads, count, columns;
    size_t frame_size;
    const uint8_t *frames;
    float *rows;
} Work;

static bool run_share(int share, void *data, GError **error) {
    const Work *work = data;
    size_t count = work->count, first = count * share / work->threads;
    for (size_t i = first; i < count * (share + 1) / work->threads; i++) {
        BackboneFrame frame = {work->frames + i * work->frame_size,
                               .restart = (i - first) % BACKBONE_RUN == 0};
        if (!backbone_stream_next(work->streams[share], frame, work->rows + i * work->columns,
                                  error))
            return false;
    }
    return true;
}

static bool time_frames(const Backbone *backbone, Work work, Job *job, GError **error) {
    g_autoptr(GPtrArray) streams =
        g_ptr_array_new_with_free_func((GDestroyNotify)backbone_stream_free);
    for (int i = 0; i < work.threads; i++) {
        BackboneStream *stream = backbone_stream_new(backbone, error);
        if (!stream)
            return false;
        g_ptr_array_add(streams, stream);
        BackboneFrame warming = {work.frames, .restart = true};
        if (!backbone_stream_next(stream, warming, work.rows, error))
            return false;
    }
    work.streams = (BackboneStream **)streams->pdata;
    gint64 start = g_get_monotonic_time();
    clock_t cpu_start = clock();
    if (!job_parallel(job, NULL, work.threads, run_share, &work, error))
        return false;
    printf("{\"seconds\": %g, \"cpu_seconds\": %g, \"kernels\": \"%s\"}\n",
           (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC / work.count,
           (double)(clock() - cpu_start) / CLOCKS_PER_SEC / work.count, kernels_best()->name);
    return true;
}

static bool run(char **arguments, GError **error) {
    BackboneOptions options = {
        .precision = g_str_equal(arguments[2], "fast") ? PRECISION_FAST : PRECISION_EXACT,
        .size = {atoi(arguments[3]), atoi(arguments[4])},
        .grid = atoi(arguments[5]),
    };
    Job job = {.threads = atoi(arguments[6])};
    g_autoptr(Backbone) backbone = backbone_open(arguments[1], options, &job, error);
    size_t size = 0;
    g_autofree char *frames = backbone ? file_read(arguments[7], SIZE_MAX, &size, error) : NULL;
    if (!frames)
        return false;
    Work work = {.threads = job.threads,
                 .columns = backbone_columns(backbone),
                 .frame_size = (size_t)options.size.width * options.size.height * 3,
                 .frames = (const uint8_t *)frames};
    work.count = (int)(size / work.frame_size);
    if (work.count == 0)
        return fail(error, ERROR_INPUT, "%s holds no frame", arguments[7]);
    size_t values = (size_t)work.count * work.columns;
    g_autofree float *rows = work.rows = alloc_new(float, values, error);
    return rows && time_frames(backbone, work, &job, error) &&
           file_write(arguments[8], rows, values * sizeof(float), error);
}

int main(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    if (count == 9 && run(arguments, &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "see the usage in bench/drivers/backbone.c");
    return 2;
}
