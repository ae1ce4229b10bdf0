#include "features/hub.h"

#include "base/files.h"
#include "features/hub_request.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <libavutil/adler32.h>
#include <sys/file.h>
#include <unistd.h>

enum { LOCK_POLL_MICROSECONDS = 100000 };

static bool offline(void) {
    const char *value = hub_variable("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE");
    g_autofree char *lower = g_ascii_strdown(value ? value : "", -1);
    return g_strv_contains((const char *const[]){"1", "on", "yes", "true", NULL}, lower);
}

static char *below_new(const char *folder, const char *rest) {
    return g_str_has_prefix(folder, "~/")
               ? g_build_filename(g_get_home_dir(), folder + 2, rest, NULL)
               : g_build_filename(folder, rest, NULL);
}

static char *hub_cache_new(void) {
    const char *named = hub_variable("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE");
    if (named)
        return below_new(named, NULL);
    if (hub_variable("HF_HOME"))
        return below_new(hub_variable("HF_HOME"), "hub");
    return below_new(g_get_user_cache_dir(), "huggingface/hub");
}

static char *url_new(HubModel model, const char *revision, HubFile file) {
    const char *endpoint = hub_variable("HF_ENDPOINT");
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

/* Without the password that HF_ENDPOINT may hold. */
static char *shown_url_new(const char *url) {
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    return uri ? g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO) : g_strdup("from HF_ENDPOINT");
}

/* Adds what the partial file lacks. What has arrived is kept for the next try, unless it is wrong
 * or the server cannot go on from there. */
static bool complete(const Places *places, HubFile file, Job *job, GError **error) {
    g_autofree char *stage = g_strconcat("Downloading ", file.name, NULL);
    Transfer transfer = {.have = size_of(places->partial), file.size, stage, job};
    transfer.out = fopen(places->partial, "abe");
    if (!transfer.out)
        return cannot_write(places->partial, errno, error);
    CURLcode code = transfer.have < file.size ? hub_request(places->url, &transfer) : CURLE_OK;
    /* Some mirrors hold only the main branch. The checksum tells whether that is the same file. */
    if (code == CURLE_HTTP_RETURNED_ERROR && transfer.status < 500 && transfer.status != 429)
        code = hub_request(places->latest_url, &transfer);
    if (fclose(transfer.out) != 0 || transfer.write_fault)
        return cannot_write(places->partial, transfer.write_fault ? transfer.write_fault : errno,
                            error);
    if (!job_progress(job, NULL, 0, 0, error))
        return false;
    if (code == CURLE_OK && is_genuine(places->partial, file))
        return true;
    bool wrong = code == CURLE_OK || transfer.have > file.size;
    if (wrong || transfer.status == 416 || transfer.have == 0)
        g_unlink(places->partial);
    g_autofree char *url = shown_url_new(places->url);
    const char *cause = *transfer.message ? transfer.message : curl_easy_strerror(code);
    return fail(error, ERROR_NETWORK, "cannot download %s: %s", url,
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
        return fail(error, ERROR_NETWORK, "%s is %s, and %s forbids a download", places->snapshot,
                    damaged ? "damaged" : "missing",
                    hub_variable("HF_HUB_OFFLINE") ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE");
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
