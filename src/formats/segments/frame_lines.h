/* Text that gives each frame a label: one a line, all on one line as MS-TCN writes its results,
 * after the frame's number ("0 pour"), or after a range of frames ("1-30 pour"). */
#pragma once

#include "base/error.h"

typedef struct {
    int first, end; /* frames, from 0 */
    const char *label;
    int line;
} FrameRun;

/* Whether the content alone says so. */
bool frame_lines_recognise(const char *text);
/* Of FrameRun, with equal neighbours joined. They point into the text, which is changed.
 * `known` holds the labels and numbers of a mapping; *title is a first line passed over, or NULL.
 */
GArray *frame_runs_new(char *text, const char *path, GHashTable *known, const char **title,
                       GError **error);
