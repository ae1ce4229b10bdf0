#include "features/cache.h"

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/mem.h>
#include <libavutil/murmur3.h>
#include <string.h>
#include <unistd.h>

/* An entry is its content, then a seal: the hash of its key and content. */
enum { SEAL = sizeof(Hash) - 1, READ_BLOCK = 1 << 20, PAUSE_MICROSECONDS = 20000 };

typedef struct AVMurMur3 Hasher;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hasher, av_free)

static Hasher *hasher_new(void) {
    Hasher *hasher = av_murmur3_alloc();
    av_murmur3_init(hasher);
    return hasher;
}

static Hash hasher_finish(Hasher *hasher) {
    uint8_t bytes[16];
    av_murmur3_final(hasher, bytes);
    Hash hash;
    for (size_t i = 0; i < sizeof bytes; i++)
        g_snprintf(hash.text + 2 * i, 3, "%02x", bytes[i]);
    return hash;
}

Hash hash_bytes(const void *data, size_t size) {
    g_autoptr(Hasher) hasher = hasher_new();
    av_murmur3_update(hasher, data, size);
    return hasher_finish(hasher);
}

Hash hash_of(const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    return hash_bytes(text, strlen(text));
}

bool hash_file(const char *path, Hash *hash, GError **error) {
    g_autoptr(Hasher) hasher = hasher_new();
    g_autofree uint8_t *block = g_malloc(READ_BLOCK);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = -1;
    while (file >= 0 && (size = read(file, block, READ_BLOCK)) && (size > 0 || errno == EINTR))
        av_murmur3_update(hasher, block, MAX(size, 0));
    int cause = errno;
    if (file >= 0)
        close(file);
    *hash = hasher_finish(hasher);
    return size == 0 || fail(error, ERROR_IO, "%s: %s; check the file", path, g_strerror(cause));
}

char *cache_folder_new(const char *chosen) {
    return chosen ? g_build_filename(chosen, "features-1", NULL)
                  : g_build_filename(g_get_user_cache_dir(), "stepwise", "features-1", NULL);
}

static char *path_new(const char *cache, Hash key) {
    return g_strdup_printf("%s/%.2s/%s", cache, key.text, key.text + 2);
}

static Hash seal_of(Hash key, const void *data, size_t size) {
    return hash_of("%s %s", key.text, hash_bytes(data, size).text);
}

/* Looking an entry up dates it, which is how pruning knows what was used last. */
static char *use_path_new(const char *cache, Hash key) {
    char *path = path_new(cache, key);
    utimensat(AT_FDCWD, path, NULL, 0);
    return path;
}

bool cache_has(const char *cache, Hash key) {
    g_autofree char *path = use_path_new(cache, key);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

GBytes *cache_get(const char *cache, Hash key) {
    g_autofree char *path = use_path_new(cache, key);
    g_autofree char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, NULL) || size < SEAL)
        return NULL;
    size -= SEAL;
    if (memcmp(data + size, seal_of(key, data, size).text, SEAL) != 0)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&data), size);
}

bool cache_put(const char *cache, Hash key, const void *data, size_t size, GError **error) {
    g_autofree char *path = path_new(cache, key);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *sealed = alloc_new(char, size + SEAL, error);
    if (!sealed)
        return false;
    memcpy(sealed, data, size);
    memcpy(sealed + size, seal_of(key, data, size).text, SEAL);
    /* The seal shows what a power cut has spoiled, so a new entry need not wait for the disk. */
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    g_autoptr(GError) cause = NULL;
    return (g_mkdir_with_parents(folder, 0777) == 0 &&
            g_file_set_contents_full(path, sealed, (gssize)(size + SEAL), flags, 0666, &cause)) ||
           fail(error, ERROR_IO,
                "cannot write to the cache %s (%s); free some space, or give another --cache",
                cache, cause ? cause->message : g_strerror(errno));
}

/* A claim is a lock on one byte of one empty file, at an offset that the key gives. */
static int64_t offset_of(Hash key) {
    key.text[15] = '\0';
    return g_ascii_strtoll(key.text, NULL, 16);
}

static int open_claims(const char *cache) {
    g_autofree char *path = g_build_filename(cache, "claims", NULL);
    g_mkdir_with_parents(cache, 0777);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

/* NFS goes on saying that a name is missing, until its folder is opened again. */
static void refresh(const char *cache, Hash key) {
    g_autofree char *path = path_new(cache, key);
    g_autofree char *folder = g_path_get_dirname(path);
    const char *const folders[] = {cache, folder};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        GDir *opened = g_dir_open(folders[i], 0, NULL);
        if (opened)
            g_dir_close(opened);
    }
}

bool cache_claim(const char *cache, Hash key, Claim *claim) {
    claim_release(claim);
    int file = open_claims(cache);
    if (file < 0)
        return true;
    if (system_lock_byte(file, offset_of(key), false)) {
        *claim = (Claim){true, file};
        refresh(cache, key);
        return true;
    }
    bool taken = errno == EAGAIN || errno == EACCES;
    close(file);
    return !taken;
}

bool cache_is_claimed(const char *cache, Hash key) {
    int file = open_claims(cache);
    if (file < 0)
        return false;
    bool claimed = system_find_lock(file, offset_of(key), offset_of(key)) >= 0;
    close(file);
    return claimed;
}

void claim_release(Claim *claim) {
    if (claim->locked)
        close(claim->file);
    *claim = (Claim){0};
}

void cache_pause(void) {
    g_usleep(PAUSE_MICROSECONDS);
}
