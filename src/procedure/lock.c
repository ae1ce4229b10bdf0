/* One update at a time. The system releases the lock of a program that is killed. */
#include "procedure/stored.h"

#include "base/files.h"
#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE ".lock"

const char *const EDITABLE_FILES[] = {MANIFEST_FILE,     SEGMENTS_FILE, "marks.csv",
                                      "transcripts.csv", "outline.csv", NULL};

char *editable_files_digest_new(const Procedure *procedure) {
    GString *digests = g_string_new("");
    for (const char *const *name = EDITABLE_FILES; *name; name++) {
        g_autofree char *path = procedure_path_new(procedure, *name);
        size_t size = 0;
        g_autofree char *bytes = file_read(path, LIMIT_TEXT, &size, NULL);
        g_autofree char *digest = digest_new(bytes, bytes ? size : 0);
        g_string_append(digests, digest);
    }
    return g_string_free(digests, false);
}

bool procedure_stale(const Procedure *procedure) {
    g_autofree char *now = editable_files_digest_new(procedure);
    return g_strcmp0(now, procedure->stored->seen) != 0;
}

bool procedure_lock(Procedure *procedure, GError **error) {
    if (procedure->stored->lock >= 0)
        return true;
    bool fresh = !g_file_test(procedure->folder, G_FILE_TEST_EXISTS);
    if (!folder_make(procedure->folder, error))
        return false;
    g_autofree char *path = procedure_path_new(procedure, LOCK_FILE);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return fail(error, ERROR_IO, "cannot write in %s: %s; use a folder that you may change",
                    procedure->folder, g_strerror(errno));
    /* A lock file without a name was given up by another run after we had opened it. */
    struct stat status;
    bool busy = flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (busy || fstat(lock, &status) != 0 || status.st_nlink == 0) {
        close(lock);
        return fail(error, ERROR_IO,
                    "%s is being updated by another run of stepwise; wait for it, or choose "
                    "another folder",
                    procedure->folder);
    }
    procedure->stored->lock = lock;
    procedure->stored->made_folder = fresh;
    return true;
}

void procedure_unlock(Procedure *procedure) {
    if (procedure->stored->lock < 0)
        return;
    if (procedure->stored->made_folder) {
        g_autofree char *path = procedure_path_new(procedure, LOCK_FILE);
        unlink(path);
        rmdir(procedure->folder);
    }
    close(procedure->stored->lock);
    procedure->stored->lock = -1;
}
