/* Every way of telling it. Each kind is a sorted table of Segment: a mark starts and ends at its
 * time, and a row of a transcript or an outline at its place in the list. */
#pragma once

#include "formats/segment_files.h"

#define CSV_TIME "time|timestamp|time stamp|moment|at|t|seconds|timecode"

typedef enum { WORD_SEGMENTS, WORD_MARKS, WORD_TRANSCRIPTS, WORD_OUTLINE, WORD_KINDS } WordKind;
/* "segments", "marks", "transcripts" and "outline". */
extern const char *const WORD_NAMES[WORD_KINDS];

/* What a file's confidences are worth. */
typedef enum {
    CONFIDENCE_COPIED,  /* they stay in rows that the user changes */
    CONFIDENCE_CHECKED, /* they are there only while a recording's rows are as we wrote them */
    CONFIDENCE_LOST,    /* the format may not hold them */
} ConfidenceKind;

typedef struct {
    Segments *rows[WORD_KINDS];
    ConfidenceKind confidence;
} Words;

Words words_new(void);
void words_clear(Words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, words_clear)

/* Fills new words from a file or a folder of labels. It needs options.recordings, whose ends
 * close the chapters; those come out as segments. */
bool words_read(Words *words, const char *path, SegmentFileOptions options, GError **error);

/* Gives the rows of sorted transcripts their places: 0, 1, 2... in each recording. */
void rows_number(Segments *lists);

/* A step on each line, or a table. Its rows have the recording "outline", and any description is
 * in their notes. headings is as for sheet_read. */
Segments *outline_read(const char *path, TextOptions options, json_t *headings, GError **error);
#define OUTLINE_STEP "step|steps|step name|name"
#define OUTLINE_DESCRIPTION "description"

/* A procedure's own table of one kind, with the names as they are spelled, and the cells of other
 * columns as notes. Those columns' headings are appended to the array, which may be NULL. */
Segments *sheet_read(const char *path, WordKind kind, json_t *headings, GError **error);
Segments *sheet_read_as(const char *path, WordKind kind, TextOptions text, json_t *headings,
                        GError **error);
char *sheet_text_new(const Segments *rows, WordKind kind, const json_t *headings);

/* A row's cell in one of the user's columns; NULL for an empty one, in both directions. */
char *row_note_new(const Segment *row, const char *heading);
void row_set_note(Segments *rows, Segment *row, const char *heading, const char *text);
/* Adds other notes to a row's own. */
void row_add_notes(Segments *rows, Segment *row, const char *notes);
