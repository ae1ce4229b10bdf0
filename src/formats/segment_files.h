/* Segments in the formats that people use. */
#pragma once

#include "base/job.h"
#include "base/recording.h"
#include "base/settings.h"
#include "formats/text_options.h"

/* The choices of a "format" setting. */
#define SEGMENT_FORMATS "csv|json|vtt|elan|label-studio|mstcn|egoprocel|crosstask"

typedef struct {
    const char *format; /* NULL: by the extension, or by what the folder holds */
    double rate;        /* frames a second, for formats that count frames; 0 when not known */
    /* Of Recording, or NULL. Rows are matched to these by name (an unknown one is an error), and
     * formats that count frames or link to media take rates, lengths and paths from them. */
    const GPtrArray *recordings;
    /* With a job, the file is a user's: it hears what was passed over or guessed, and a file that
     * gives no segment is an error, unless it may be empty. */
    Job *job;
    bool may_be_empty;
    const char *tier; /* of several in a file; NULL for "steps", or the only one in use */
    bool subset;      /* rows of other recordings are passed over, as long as some are left */
    TextOptions text;
    const char *source; /* in writing: the labels that were read, which no file may replace */
    struct OtherTables *others; /* for words_read: takes a folder's files that are not segments */
} SegmentFileOptions;

/* The rows of a file or a folder as given, overlaps and all, sorted. */
Segments *segments_read(const char *path, SegmentFileOptions options, GError **error);
/* Whether reading the labels at `path` reads that file. */
bool segments_reads_file(const char *path, const char *file);
/* Whether a table has the columns of segments, under any headings that segments_read takes. */
bool segment_table_recognise(const char *path, TextOptions options);
/* The segments are sorted. A format with a file for each recording fills the folder at path,
 * unless path has its extension. */
bool segments_write(const Segments *segments, const char *path, SegmentFileOptions options,
                    GError **error);
/* The text of a format that fits one file; CSV when none is named. */
char *segments_to_text(const Segments *segments, SegmentFileOptions options, GError **error);

/* Fails at once on an output whose format is unknown, before any long work. */
bool segments_check_output(const char *path, const char *format, GError **error);
