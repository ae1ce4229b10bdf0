/* What a format of segments is. A new one is a file here, a row in format.c, and a word in
 * SEGMENT_FORMATS. */
#pragma once

#include "formats/recording_names.h"
#include "formats/segment_files.h"
#include "formats/text.h"

/* One file that is being read or written. */
typedef struct {
    const char *path; /* NULL when the text goes to no file */
    const char *name; /* the recording that the file's name stands for; NULL without a file */
    SegmentFileOptions options;
    const NameIndex *known; /* options.recordings by name, or NULL */
    const GPtrArray *steps; /* in writing: the step names of all files, in order of first use */
    GHashTable *told;       /* in reading: the notes so far, so that a folder gives each once */
} SegmentFile;

typedef struct {
    const char *name;
    const char *extension;
    const char *other_extensions[3]; /* that are read too */
    /* A file holds one recording, and several take a folder. */
    bool one_recording;
    /* Names may hold line breaks and other control characters. */
    bool any_names;
    /* The folder below the output that holds the files, or NULL. */
    const char *subfolder;
    /* Whether the content is this format's. NULL when the extension tells. */
    bool (*recognise)(const SegmentFile *file);
    bool (*read)(const SegmentFile *file, Segments *segments, GError **error);
    /* recording is NULL for formats that hold all recordings, and rows are then all rows. */
    bool (*write)(const SegmentFile *file, const char *recording, SegmentRun rows, GString *out,
                  GError **error);
    /* May be NULL. Writes, before the segments, the list of steps that goes with them. folder is
     * where the output's files go; when there are several, the file has no path and no name. */
    bool (*write_steps)(const SegmentFile *file, const char *folder, const Segments *segments,
                        GError **error);
} SegmentFormat;

extern const SegmentFormat csv_format, json_format, vtt_format, elan_format, label_studio_format,
    mstcn_format, egoprocel_format, crosstask_format;

const SegmentFormat *segment_format_named(const char *name, GError **error);
/* By extension and content. NULL for a file that is plainly something else. */
const SegmentFormat *segment_format_of_input(const SegmentFile *file);
/* The one of its extensions that the path has, or NULL. */
const char *segment_format_extension(const SegmentFormat *format, const char *path);
/* By extension alone, or NULL. */
const SegmentFormat *segment_format_of_output(const char *path);

/* options.recordings by name; NULL when there are none. */
NameIndex *known_recordings_new(SegmentFileOptions options);
/* The known recording that a name means, or NULL. */
const Recording *segment_file_recording(const SegmentFile *file, const char *name);
/* What a path stands for: its last part without the format's extension. */
char *segment_file_name_new(const char *path, const SegmentFormat *format);

/* Gives rows the names of the known recordings. An unknown one is an error, except in a folder. */
bool segment_file_match(const SegmentFile *file, bool folder, Segments *segments, GError **error);
/* words.c: reads a file of a folder if it is chapters, marks or transcripts, and says so. format is
 * what the file is otherwise. */
bool other_tables_visit(struct OtherTables *others, const char *path, const SegmentFormat *format,
                        bool *taken, GError **error);
bool other_tables_any(const struct OtherTables *others);

/* Checks a row that was read, and appends it. */
bool segment_file_add(const SegmentFile *file, Segments *segments, Segment row, GError **error);

/* The rate that the caller gave, else that of the recording's frames or rows, else 0. */
double segment_file_rate(const SegmentFile *file, const Recording *recording);

/* The same for a recording by its name. One that is not among the known ones is refused or passed
 * over later, so there any rate will do. */
double segment_file_frame_rate(const SegmentFile *file, const char *name);

/* "Reading PATH " and the rest; and a warning after the path. */
G_GNUC_PRINTF(2, 3) void segment_file_note(const SegmentFile *file, const char *format, ...);
G_GNUC_PRINTF(2, 3) void segment_file_warn(const SegmentFile *file, const char *format, ...);

/* A file of that name in the path's folder or the one above, or NULL. */
char *file_nearby_new(const char *path, const char *name);
