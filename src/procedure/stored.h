/* What the files of this folder share about a procedure on disk.
 *
 * Saving writes tensors and the new segments under names made from their content, then replaces
 * procedure.json, which commits the update, and then renames the segments to segments.csv. When
 * that last step did not happen, opening finds them under the name that procedure.json gives. */
#pragma once

#include "procedure/procedure.h"

#define MANIFEST_FILE "procedure.json"
#define SEGMENTS_FILE "segments.csv"
#define REPORT_FILE "report.html"

typedef struct Stored {
    int lock;         /* a file descriptor, or -1 */
    bool made_folder; /* and nothing has been saved in it */
    char *seen;       /* digest of the files that users edit, when the lock was taken */
    json_t *written;  /* for each recording, the digest of its segments as they were saved */
} Stored;

Procedure *procedure_new(const char *folder);
char *procedure_path_new(const Procedure *procedure, const char *name);

/* lock.c */
bool folder_lock(Procedure *procedure, GError **error);
void folder_unlock(Procedure *procedure);
char *editable_files_digest_new(const Procedure *procedure);

/* parts.c: files named KIND-DIGEST.EXTENSION. */
char *digest_new(const void *data, size_t size);
/* Writes one, and puts its name into the object `files` under its kind. */
bool part_write(const Procedure *procedure, json_t *files, const char *kind, const char *extension,
                GBytes *bytes, GError **error);
/* The path of the part that `files` names for a kind; NULL with an error for a wrong name. */
char *part_path_new(const Procedure *procedure, const json_t *files, const char *kind,
                    GError **error);
/* Its bytes, checked against its name. */
GBytes *part_read(const char *path, GError **error);
/* Removes the parts that `files` does not name. */
void parts_sweep(const Procedure *procedure, const json_t *files);

/* recordings.c: the list in procedure.json, and the tensors that go with it. */
json_t *recordings_describe(const Procedure *procedure);
GBytes *recordings_encode(const GPtrArray *recordings, GError **error);
bool recordings_restore(Procedure *procedure, const json_t *list, GBytes *bytes, const char *path,
                        GError **error);

/* edits.c: noticing what a user has changed since the last save. */
json_t *edits_describe(const Procedure *procedure);
bool edits_notice(Procedure *procedure, json_t *written, GError **error);
