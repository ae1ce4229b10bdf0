#include "features/hub.h"

#include "base/files.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <libavutil/adler32.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    CONNECT_SECONDS = 30,
    SILENT_SECONDS = 120, /* a mirror may fetch the whole file before it answers */
    MOST_REDIRECTS = 10,
    LOCK_POLL_MICROSECONDS = 100000,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

/* A variable that is empty counts as unset. */
static const char *variable(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static bool offline(void) {
    const char *value = variable("HF_HUB_OFFLINE");
    g_autofree char *lower = g_ascii_strdown(value ? value : "", -1);
    return g_strv_contains((const char *const[]){"1", "on", "yes", "true", NULL}, lower);
}

static char *below_new(const char *folder, const char *rest) {
    return g_str_has_prefix(folder, "~/")
               ? g_build_filename(g_get_home_dir(), folder + 2, rest, NULL)
               : g_build_filename(folder, rest, NULL);
}

static char *hub_cache_new(void) {
    if (variable("HF_HUB_CACHE"))
        return below_new(variable("HF_HUB_CACHE"), NULL);
    if (variable("HF_HOME"))
        return below_new(variable("HF_HOME"), "hub");
    return below_new(g_get_user_cache_dir(), "huggingface/hub");
}

static char *url_new(HubModel model, const char *revision, HubFile file) {
    const char *endpoint = variable("HF_ENDPOINT");
    return g_build_path("/", endpoint ? endpoint : "https://huggingface.co", model.repository,
                        "resolve", revision, file.name, NULL);
}

/* Where one file is, on the Hub and in the cache. */
typedef struct {
    char *url, *latest_url, *snapshot, *blob, *partial, *lock, *main;
} Places;

static Places places_of(HubModel model, HubFile file) {
    g_autofree char *cache = hub_cache_new();
    g_autoptr(GString) folder = g_string_new(model.repository);
    g_string_replace(folder, "/", "--", 0);
    g_string_prepend(folder, "models--");
    return (Places){
        .url = url_new(model, model.revision, file),
        .latest_url = url_new(model, "main", file),
        .snapshot =
            g_build_filename(cache, folder->str, "snapshots", model.revision, file.name, NULL),
        .blob = g_build_filename(cache, folder->str, "blobs", file.blob, NULL),
        .partial = g_strdup_printf("%s/%s/blobs/%s.incomplete", cache, folder->str, file.blob),
        .lock = g_strdup_printf("%s/.locks/%s/%s.lock", cache, folder->str, file.blob),
        .main = g_build_filename(cache, folder->str, "refs", "main", NULL),
    };
}

static void places_clear(Places *places) {
    g_free(places->url);
    g_free(places->latest_url);
    g_free(places->snapshot);
    g_free(places->blob);
    g_free(places->partial);
    g_free(places->lock);
    g_free(places->main);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Places, places_clear)

char *hub_sha256_new(const char *path, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
}

static int64_t size_of(const char *path) {
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_size : 0;
}

static bool is_genuine(const char *path, HubFile file) {
    g_autofree char *sha256 = hub_sha256_new(path, NULL);
    return g_strcmp0(sha256, file.sha256) == 0;
}

static bool is_intact(const char *path, HubFile file) {
    g_autoptr(GMappedFile) map =
        size_of(path) == file.size ? g_mapped_file_new(path, false, NULL) : NULL;
    return map && av_adler32_update(1, (const uint8_t *)g_mapped_file_get_contents(map),
                                    g_mapped_file_get_length(map)) == file.adler32;
}

static bool cannot_write(const char *path, int cause, GError **error) {
    return fail(error, ERROR_IO, "cannot write %s: %s", path, g_strerror(cause));
}

static bool make_parent(const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0 || cannot_write(folder, errno, error);
}

typedef struct {
    FILE *out;
    int64_t have, size;
    int write_fault; /* an errno */
    const char *stage;
    Job *job;
} Transfer;

static size_t receive(char *bytes, size_t one, size_t count, void *user) {
    Transfer *transfer = user;
    transfer->have += (int64_t)count;
    if (transfer->have > transfer->size)
        return 0;
    size_t written = fwrite(bytes, one, count, transfer->out);
    transfer->write_fault = written == count ? 0 : errno;
    return written;
}

static int show_progress(void *user, curl_off_t total G_GNUC_UNUSED, curl_off_t done G_GNUC_UNUSED,
                         curl_off_t total_up G_GNUC_UNUSED, curl_off_t done_up G_GNUC_UNUSED) {
    const Transfer *transfer = user;
    return !job_progress(transfer->job, transfer->stage,
                         (double)MIN(transfer->have, transfer->size), (double)transfer->size, NULL);
}

static CURLcode request(const char *url, Transfer *transfer, char *message) {
    g_autoptr(CURL) curl = curl_easy_init();
    if (!curl)
        return CURLE_FAILED_INIT;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "stepwise");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)transfer->have);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, show_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message);
    return curl_easy_perform(curl);
}

/* Adds what the partial file lacks. What has arrived is kept for the next try, unless it is wrong
 * or the server cannot go on from there. */
static bool complete(const Places *places, HubFile file, Job *job, GError **error) {
    g_autofree char *stage = g_strconcat("Downloading ", file.name, NULL);
    Transfer transfer = {.have = size_of(places->partial), file.size, 0, stage, job};
    transfer.out = fopen(places->partial, "abe");
    if (!transfer.out)
        return cannot_write(places->partial, errno, error);
    char message[CURL_ERROR_SIZE] = "";
    CURLcode code = transfer.have < file.size ? request(places->url, &transfer, message) : CURLE_OK;
    /* Some mirrors hold only the main branch. The checksum tells whether that is the same file. */
    if (code == CURLE_HTTP_RETURNED_ERROR)
        code = request(places->latest_url, &transfer, message);
    if (fclose(transfer.out) != 0 || transfer.write_fault)
        return cannot_write(places->partial, transfer.write_fault ? transfer.write_fault : errno,
                            error);
    if (!job_progress(job, NULL, 0, 0, error))
        return false;
    if (code == CURLE_OK && is_genuine(places->partial, file))
        return true;
    bool wrong = code == CURLE_OK || transfer.have > file.size;
    if (wrong || code == CURLE_RANGE_ERROR || transfer.have == 0)
        g_unlink(places->partial);
    const char *cause = *message ? message : curl_easy_strerror(code);
    return fail(error, ERROR_NETWORK, "cannot download %s: %s", places->url,
                wrong ? "what came has the wrong checksum" : cause);
}

static bool download(const Places *places, HubFile file, Job *job, GError **error) {
    bool resuming = size_of(places->partial) > 0;
    g_autoptr(GError) first = NULL;
    if (!complete(places, file, job, &first)) {
        /* The fault may have been in the part that we had, if that has been thrown away. */
        if (!resuming || size_of(places->partial) > 0) {
            g_propagate_error(error, g_steal_pointer(&first));
            return false;
        }
        if (!complete(places, file, job, error))
            return false;
    }
    return g_rename(places->partial, places->blob) == 0 || cannot_write(places->blob, errno, error);
}

/* Lets Hugging Face's libraries find the blob too. A file system without links can do without. */
static void link_snapshot(const Places *places, HubModel model, HubFile file) {
    g_autofree char *target = g_build_filename("..", "..", "blobs", file.blob, NULL);
    g_unlink(places->snapshot);
    if (make_parent(places->snapshot, NULL) && symlink(target, places->snapshot) == 0 &&
        !g_file_test(places->main, G_FILE_TEST_EXISTS))
        file_write_text(places->main, model.revision, NULL);
}

static bool wait_for_lock(int lock, Job *job, GError **error) {
    while (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (!job_progress(job, "Waiting for another download", 0, 1, error))
            return false;
        g_usleep(LOCK_POLL_MICROSECONDS);
    }
    return true;
}

static bool fill_cache(const Places *places, HubModel model, HubFile file, Job *job,
                       GError **error) {
    bool damaged = g_file_test(places->snapshot, G_FILE_TEST_EXISTS);
    if (offline())
        return fail(error, ERROR_NETWORK, "%s is %s, and HF_HUB_OFFLINE forbids a download",
                    places->snapshot, damaged ? "damaged" : "missing");
    if (!make_parent(places->lock, error) || !make_parent(places->blob, error))
        return false;
    int lock = open(places->lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return cannot_write(places->lock, errno, error);
    bool done = wait_for_lock(lock, job, error) &&
                (is_intact(places->blob, file) || download(places, file, job, error));
    if (done)
        link_snapshot(places, model, file);
    close(lock);
    return done;
}

char *hub_fetch(HubModel model, HubFile file, Job *job, GError **error) {
    g_auto(Places) places = places_of(model, file);
    if (is_intact(places.snapshot, file))
        return g_steal_pointer(&places.snapshot);
    g_autoptr(GError) cause = NULL;
    if (is_intact(places.blob, file) || fill_cache(&places, model, file, job, &cause))
        return g_steal_pointer(&places.blob);
    if (cause->code == ERROR_CANCELLED)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        g_set_error(error, STEPWISE_ERROR, cause->code,
                    "%s; try again, give --backbone a folder with a copy of %s, or use --backbone "
                    "basic, which needs no download",
                    cause->message, model.repository);
    return NULL;
}
