/* For Linux, with glibc from 2.17, which is what the wheel is built against. */
#include "base/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef F_OFD_SETLK /* Linux has had these since 3.15, and glibc names them since 2.20 */
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#endif

bool system_lock_byte(int file, int64_t offset, bool shared) {
    struct flock lock = {
        .l_type = shared ? F_RDLCK : F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    return fcntl(file, F_OFD_SETLK, &lock) == 0;
}

int64_t system_find_lock(int file, int64_t first, int64_t last) {
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = first, .l_len = last - first + 1};
    bool found = first <= last && fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    return found ? lock.l_start : -1;
}

struct timespec system_modified(const struct stat *status) {
    return status->st_mtim;
}

struct timespec system_changed(const struct stat *status) {
    return status->st_ctim;
}

int system_compare_numbered(const char *a, const char *b) {
    return strverscmp(a, b);
}

void system_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *a, const void *b, void *data), void *data) {
    qsort_r(items, count, size, compare, data);
}

bool system_random(void *bytes, size_t count) {
    int file = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool whole = TEMP_FAILURE_RETRY(read(file, bytes, count)) == (ssize_t)count;
    close(file);
    return whole;
}

int system_socket(void) {
    return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

bool system_has_arm_dot_product(void) {
#ifdef __aarch64__
    return getauxval(AT_HWCAP) & 1 << 20; /* HWCAP_ASIMDDP, which glibc 2.17 does not name */
#else
    return false;
#endif
}

char *system_beside_library_new(const char *name) {
    static const char within = 0;
    Dl_info library = {0};
    g_autofree char *folder =
        g_path_get_dirname(dladdr(&within, &library) ? library.dli_fname : "");
    return g_build_filename(folder, name, NULL);
}

const char *system_certificates(void) {
    static const char *const places[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem", /* SUSE */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (g_file_test(places[i], G_FILE_TEST_IS_REGULAR))
            return places[i];
    return NULL;
}
