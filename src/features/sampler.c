#include "features/sampler.h"

struct Sampler {
    const char *cache, *backbone_name;
    const Recipe *recipe;
    Job *job;
    GMutex opening;
    Backbone *backbone;
    atomic_llong made_rows;
};

Sampler *sampler_new(const char *cache, const Recipe *recipe, const char *backbone, Job *job) {
    Sampler *sampler = g_new(Sampler, 1);
    *sampler = (Sampler){cache, backbone, recipe, job};
    g_mutex_init(&sampler->opening);
    return sampler;
}

void sampler_free(Sampler *sampler) {
    if (!sampler)
        return;
    backbone_free(sampler->backbone);
    g_mutex_clear(&sampler->opening);
    g_free(sampler);
}

int64_t sampler_made_rows(const Sampler *sampler) {
    return sampler->made_rows;
}

static Hash damage_key(const Survey *survey) {
    return hash_of("damage %s", survey->content.text);
}

bool sampler_met_damage(const Sampler *sampler, const Survey *survey) {
    return cache_has(sampler->cache, damage_key(survey));
}

static bool open_backbone(Sampler *sampler, GError **error) {
    g_mutex_lock(&sampler->opening);
    if (!sampler->backbone)
        sampler->backbone =
            backbone_open(sampler->backbone_name, sampler->recipe->options, sampler->job, error);
    bool open = sampler->backbone != NULL;
    g_mutex_unlock(&sampler->opening);
    return open;
}

static bool need_maker(Sampler *sampler, Stretch stretch, ChunkMaker **maker, GError **error) {
    if (!*maker && open_backbone(sampler, error))
        *maker = chunk_maker_new(stretch, sampler->backbone, sampler->job, error);
    return *maker != NULL;
}

static GBytes *make(Sampler *sampler, Stretch stretch, int chunk, ChunkMaker *maker,
                    GError **error) {
    g_autoptr(GBytes) twin = cache_get(sampler->cache, chunk_twin_key(stretch, chunk));
    return chunk_make(maker, chunk, twin, error);
}

static bool keep(Sampler *sampler, Stretch stretch, int chunk, const ChunkMaker *maker,
                 GBytes *bytes, GError **error) {
    sampler->made_rows += chunk_rows(stretch, chunk);
    return (!chunk_maker_met_damage(maker) ||
            cache_put(sampler->cache, damage_key(stretch.survey), "", 0, error)) &&
           cache_put(sampler->cache, chunk_key(stretch, chunk), g_bytes_get_data(bytes, NULL),
                     g_bytes_get_size(bytes), error);
}

/* Filling. */

typedef struct {
    Sampler *sampler;
    const Stretch *stretches;
    int count;
    GError **faults;
    size_t *first_chunk; /* of each stretch, in `done` */
    atomic_bool *done;   /* known to be in the cache, or given up */
    atomic_llong missing_rows;
    int64_t total_rows; /* that were missing at the start */
    atomic_bool failed;
} Filling;

static void mark_done(Filling *filling, int index, int chunk) {
    if (!atomic_exchange(&filling->done[filling->first_chunk[index] + chunk], true))
        filling->missing_rows -= chunk_rows(filling->stretches[index], chunk);
}

static bool is_done(Filling *filling, int index, int chunk) {
    if (filling->done[filling->first_chunk[index] + chunk])
        return true;
    if (!cache_has(filling->sampler->cache, chunk_key(filling->stretches[index], chunk)))
        return false;
    mark_done(filling, index, chunk);
    return true;
}

static bool tell_progress(Filling *filling, GError **error) {
    return job_progress(filling->sampler->job, "Sampling frames",
                        (double)(filling->total_rows - filling->missing_rows),
                        (double)filling->total_rows, error);
}

/* Takes the cause. False when it ends all work, and not just this recording's. */
static bool give_up(Filling *filling, int index, GError *cause, GError **error) {
    if (!error_blames_input(cause)) {
        g_propagate_error(error, cause);
        return false;
    }
    if (!g_atomic_pointer_compare_and_exchange(&filling->faults[index], NULL, cause))
        g_error_free(cause);
    for (int chunk = 0; chunk < stretch_chunks(filling->stretches[index]); chunk++)
        mark_done(filling, index, chunk);
    return true;
}

/* Makes chunks from that one on, until it comes to one that another has made or claimed. */
static bool make_run(Filling *filling, int index, int chunk, GError **error) {
    Sampler *sampler = filling->sampler;
    Stretch stretch = filling->stretches[index];
    g_autoptr(ChunkMaker) maker = NULL;
    g_auto(Claim) claim = {0};
    for (; chunk < stretch_chunks(stretch) && !filling->failed; chunk++) {
        if (!cache_claim(sampler->cache, chunk_key(stretch, chunk), &claim) ||
            is_done(filling, index, chunk))
            break;
        if (!need_maker(sampler, stretch, &maker, error))
            return false;
        GError *cause = NULL;
        g_autoptr(GBytes) bytes = make(sampler, stretch, chunk, maker, &cause);
        if (!bytes)
            return give_up(filling, index, cause, error);
        if (!keep(sampler, stretch, chunk, maker, bytes, error))
            return false;
        mark_done(filling, index, chunk);
        if (!tell_progress(filling, error))
            return false;
    }
    return true;
}

/* The start of the longest run of free chunks, or its middle when another is about to enter it.
 * -1 when there is none, or when another works on the recording and we are not to join in. */
static int choose_chunk(Filling *filling, int index, bool joining) {
    Stretch stretch = filling->stretches[index];
    int best = -1, longest = 0, length = 0;
    bool follows_claim = false;
    for (int chunk = 0; chunk < stretch_chunks(stretch); chunk++) {
        bool done = is_done(filling, index, chunk);
        bool claimed =
            !done && cache_is_claimed(filling->sampler->cache, chunk_key(stretch, chunk));
        if (claimed && !joining)
            return -1;
        if (done || claimed) {
            length = 0;
            follows_claim = claimed;
        } else if (++length > longest) {
            longest = length;
            best = chunk + 1 - length + (follows_claim ? length / 2 : 0);
        }
    }
    return best;
}

static bool work_on(Filling *filling, int index, bool joining, GError **error) {
    for (int chunk = 0; !filling->failed && (chunk = choose_chunk(filling, index, joining)) >= 0;) {
        if (!make_run(filling, index, chunk, error)) {
            filling->failed = true;
            return false;
        }
    }
    return true;
}

/* A seek costs decoding, so each first takes recordings of its own, and only then joins others.
 * It stays to the end, since a claim's owner may die. */
static bool work(int thread G_GNUC_UNUSED, void *data, GError **error) {
    Filling *filling = data;
    for (int pass = 0; filling->missing_rows > 0 && !filling->failed; pass++) {
        if (pass > 1)
            cache_pause();
        for (int index = 0; index < filling->count; index++)
            if (!work_on(filling, index, pass > 0, error))
                return false;
        if (!tell_progress(filling, error))
            return false;
    }
    return true;
}

bool sampler_fill(Sampler *sampler, const Stretch *stretches, int count, GError **faults,
                  GError **error) {
    g_autofree size_t *first_chunk = g_new0(size_t, count + 1);
    Filling filling = {sampler, stretches, count, faults, first_chunk};
    for (int i = 0; i < count; i++) {
        first_chunk[i + 1] = first_chunk[i] + stretch_chunks(stretches[i]);
        filling.missing_rows += stretch_rows(stretches[i]);
    }
    g_autofree void *done = filling.done = alloc_new(atomic_bool, first_chunk[count] + 1, error);
    if (!done)
        return false;
    int missing = 0;
    for (int i = 0; i < count; i++)
        for (int chunk = 0; chunk < stretch_chunks(stretches[i]); chunk++)
            missing += !is_done(&filling, i, chunk);
    filling.total_rows = filling.missing_rows;
    int threads = MIN(missing, MAX(1, sampler->job->threads));
    return missing == 0 || (open_backbone(sampler, error) && tell_progress(&filling, error) &&
                            job_parallel(sampler->job, NULL, threads, work, &filling, error));
}

/* Reading. */

static GBytes *read_chunk(Sampler *sampler, Stretch stretch, int chunk, ChunkMaker **maker,
                          GError **error) {
    g_autoptr(GBytes) bytes = cache_get(sampler->cache, chunk_key(stretch, chunk));
    if (bytes)
        return g_steal_pointer(&bytes);
    if (!*maker)
        job_note(sampler->job, "The cached features of %s are damaged or gone; making them again.",
                 stretch.recording->path);
    if (need_maker(sampler, stretch, maker, error))
        bytes = make(sampler, stretch, chunk, *maker, error);
    return bytes && keep(sampler, stretch, chunk, *maker, bytes, error) ? g_steal_pointer(&bytes)
                                                                        : NULL;
}

bool sampler_read_columns(Sampler *sampler, Stretch stretch, int *columns, GError **error) {
    g_autoptr(ChunkMaker) maker = NULL;
    g_autoptr(GBytes) bytes = read_chunk(sampler, stretch, 0, &maker, error);
    g_auto(Matrix) rows = {0};
    if (!bytes || !chunk_read_rows(bytes, &rows, error))
        return false;
    *columns = rows.cols;
    return true;
}

bool sampler_scan_rows(Sampler *sampler, Stretch stretch, BlockVisitor visit, void *data,
                       GError **error) {
    enum { BLOCK_ROWS = 16 * CHUNK_ROWS };
    g_autoptr(ChunkMaker) maker = NULL;
    g_auto(Matrix) rows = {0};
    int total = stretch_rows(stretch), first = 0, filled = 0;
    if (!matrix_alloc(&rows, MIN(BLOCK_ROWS, total), sampler->recipe->columns, error))
        return false;
    for (int chunk = 0; chunk < stretch_chunks(stretch); chunk++) {
        g_autoptr(GBytes) bytes = read_chunk(sampler, stretch, chunk, &maker, error);
        g_auto(Matrix) own = {0};
        if (!bytes || !chunk_read_rows(bytes, &own, error))
            return false;
        if (own.cols != rows.cols || own.rows != chunk_rows(stretch, chunk))
            return fail(error, ERROR_INPUT,
                        "%s gives %d features where the recipe says %d; restore procedure.json",
                        stretch.recording->path, own.cols, rows.cols);
        memcpy(matrix_row(rows, filled), own.data, matrix_size(own) * sizeof(float));
        filled += own.rows;
        if (filled < MIN(BLOCK_ROWS, total - first))
            continue;
        if (!visit((RowBlock){matrix_rows(rows, 0, filled), first, total}, data, error) ||
            !job_progress(sampler->job, NULL, 0, 0, error))
            return false;
        first += filled;
        filled = 0;
    }
    return true;
}

bool sampler_read_thumbnails(Sampler *sampler, Stretch stretch, int most, GArray *thumbnails,
                             GError **error) {
    g_autoptr(ChunkMaker) maker = NULL;
    int stride = (stretch_thumbnails(stretch) + most - 1) / most;
    for (int chunk = 0; chunk < stretch_chunks(stretch); chunk++) {
        g_autoptr(GBytes) bytes = read_chunk(sampler, stretch, chunk, &maker, error);
        if (!bytes || !chunk_read_thumbnails(bytes, stretch, chunk, stride, thumbnails, error))
            return false;
    }
    return true;
}
