/* What the files of this folder share about a procedure on disk.
 *
 * Saving writes tensors and the new sheets (segments.csv, marks.csv...) under names made from their
 * content, then replaces procedure.json, which commits the update, and then gives the sheets their
 * usual names. A sheet for which that last step did not happen is pending: opening finds it under
 * the name that procedure.json gives. */
#pragma once

#include "formats/words.h"
#include "procedure/procedure.h"

#define MANIFEST_FILE "procedure.json"
#define SEGMENTS_FILE "segments.csv"
#define REPORT_FILE "report.html"
/* Copies of the files that users edit, which tell what the user changed, and of the labels that
 * were given. */
#define HISTORY_FOLDER ".history"

typedef struct {
    /* [{"file", "steps"}], newest first: the sheet as it is on disk, and as earlier updates found
     * it; with the ids that its names stood for. "file" is null where there was none. */
    json_t *versions;
    json_t *headings; /* of the user's own columns */
    bool foreign;     /* a file has the sheet's name, but is something else */
} Sheet;

typedef struct Stored {
    int lock;         /* a file descriptor, or -1 */
    bool made_folder; /* and nothing has been saved in it */
    char *seen;       /* digest of the files that users edit, when they were read or saved */
    json_t *manifest; /* as it was read or saved; NULL for a new procedure */
    json_t *former;   /* the id of the step that a name no longer in use means; 0 is background */
    json_t *labels;   /* [{"file", "digest", "rows"}]: the labels that were given, oldest first */
    json_t *unsaved;  /* the text of their "rows" by its name, until it is in the history */
    Sheet sheets[WORD_KINDS];
    GPtrArray *recordings; /* the array whose first recording_count are those on disk, or NULL */
    guint recording_count;
    json_t *remarks; /* [[level, text]], from opening */
} Stored;

Procedure *procedure_new(const char *folder);
char *procedure_path_new(const Procedure *procedure, const char *name);

/* One of the manifest's "files", or of its "written"; NULL when there is none. */
const char *stored_file(const Procedure *procedure, const char *kind);
json_t *stored_written(const Procedure *procedure, const char *member);
bool stored_in_format_1(const Procedure *procedure);

/* lock.c */
extern const char *const EDITABLE_FILES[]; /* it ends with NULL */
char *editable_files_digest_new(const Procedure *procedure);

/* parts.c: files named KIND-DIGEST.EXTENSION. */
char *digest_new(const void *data, size_t size);
bool is_part_name(const char *name);
char *part_name_new(const char *kind, const char *extension, const void *data, size_t size);
/* Writes one unless it is there, and puts its name into the object `files` under its kind. */
bool part_write(const Procedure *procedure, json_t *files, const char *kind, const char *extension,
                GBytes *bytes, GError **error);
/* The path of the part that `files` names for a kind; NULL with an error for a wrong name. */
char *part_path_new(const Procedure *procedure, const json_t *files, const char *kind,
                    GError **error);
/* Its bytes, checked against its name. */
GBytes *part_read(const char *path, GError **error);
/* The same two for the history, without which a procedure still opens: NULL when it is not there.
 */
bool history_write(const Procedure *procedure, const char *name, const void *data, size_t size,
                   GError **error);
char *history_path_new(const Procedure *procedure, const char *name);
/* Removes the parts that the manifest does not name. */
void parts_sweep(const Procedure *procedure);

/* recordings.c: the list in procedure.json, and the tensors that go with it. */
json_t *recordings_describe(const Procedure *procedure);
/* Ours, though not every recording has them. It ends with NULL. */
extern const char *const OPTIONAL_RECORDING_MEMBERS[];
GBytes *recordings_encode(const GPtrArray *recordings, GError **error);
bool recordings_restore(Procedure *procedure, const json_t *list, GBytes *bytes, const char *path,
                        GError **error);

/* manifests.c: copies of procedure.json, by the number of their update. */
void manifests_number(const Procedure *procedure, json_t *manifest);
void manifests_keep(const Procedure *procedure, const json_t *manifest);
/* Where the one that was read is older than the last update, replaces it by the newest with the
 * user's changes, and says so. */
bool manifests_catch_up(Procedure *procedure);

/* sheets.c */
char *sheet_path_new(const Procedure *procedure, WordKind kind);
/* The name that the sheet on disk would have as a part; NULL when there is no such file. */
char *sheet_part_name_new(const Procedure *procedure, WordKind kind);
void sheet_remember(Procedure *procedure, WordKind kind, const char *name, const json_t *ids);
/* Writes the pending sheets and their history, and names them in `files`. */
bool sheets_write(Procedure *procedure, json_t *files, GError **error);
/* Once the manifest is saved, gives them their usual names. */
bool sheets_commit(Procedure *procedure, GError **error);

/* sheets_read.c: one of the history's sheets; NULL when it is not there. */
Segments *sheet_version_read(const Procedure *procedure, const char *name, WordKind kind);

/* written.c: the manifest's "written". */
json_t *written_describe(const Procedure *procedure);
void written_restore(Procedure *procedure);
bool written_restore_loops(Procedure *procedure, const char *path, GError **error);
/* False for one that was added since the procedure was last saved. */
bool written_has_recording(const Procedure *procedure, const char *name);
/* Whether one recording's rows have the digest that was saved. */
bool written_has_rows(const Procedure *procedure, SegmentRun run);

/* sheet_edits.c: what a user changed in one sheet. */
typedef struct {
    Segments *found; /* the sheet as it is */
    Segments *base;  /* the version that the user started from */
    Segments *said;  /* what is new in it, for procedure_say */
} SheetEdits;
/* Takes out of the procedure's rows what the user took out of the sheet, and fills `said`. */
bool sheet_edits_apply(Procedure *procedure, WordKind kind, SheetEdits *edits, Job *job,
                       GError **error);
/* Of two rows in their order, when it is not known which is the later word. */
void sheet_note_overlap(const Segment *a, const Segment *b, Job *job);

/* rename.c: a new name that no other step has, in the graph and in all rows. */
void step_set_name(Procedure *procedure, int index, const char *name);
