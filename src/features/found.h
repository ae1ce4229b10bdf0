/* Recordings while they are being found, before each has a name of its own. */
#pragma once

#include "base/job.h"
#include "base/recording.h"
#include "base/settings.h"
#include "formats/text_options.h"

typedef struct {
    Recording *recording; /* has a name already only when a list gave it one */
    char *place;          /* the absolute path that its name is made from */
    int depth;            /* the last parts of that path which lie below the input */
    GStrv headings;       /* of a text table in a folder; or NULL */
} Found;

/* An array of Found that owns what they hold. */
GArray *found_new(void);
/* Takes the recording. */
void found_add(GArray *found, Recording *recording, int depth);

static inline Found *found_at(const GArray *found, guint index) {
    return &g_array_index(found, Found, index);
}

/* What a file that is meant as a recording must be. Anything unknown is taken for a video. */
RecordingKind found_kind(const char *path);

/* The headings of text that is rows of features, and neither labels nor a README that holds some
 * numbers. Otherwise NULL, with the reason. */
GStrv table_headings_new(const char *path, TextOptions options, GError **why);

/* A CSV with the columns recording and file. */
bool list_recognise(const char *path, TextOptions options);

/* One look through the inputs. */
typedef struct {
    GArray *found;
    TextOptions text;
    Job *job;
    GError *passed_over; /* why the first text file that might have been a table is none */
} Finding;

bool list_read(const char *path, Finding *finding, GError **error);
/* Searches in depth and through links. */
bool folder_search(const char *folder, Finding *finding, GError **error);

/* Removes, from the one at first on, what only accompanies the others. */
void found_drop_side_files(GArray *found, guint first, const char *folder, Job *job);
/* Makes one recording of the files that a camera has split a take into. */
void found_join_chapters(GArray *found, Job *job);

bool lerobot_recognise(const char *folder);
/* Replaces the files that lie in LeRobot data sets by their episodes, with a part for each stream.
 */
bool lerobot_make_episodes(GArray *found, const Settings *settings, Job *job, GError **error);

/* Gives each recording the shortest name that tells it from the others. */
bool found_name_all(GArray *found, GError **error);
