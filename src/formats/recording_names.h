/* Which recording a name in a labels file means. People add extensions and folders, Windows turns
 * the slashes round, and a spreadsheet drops leading zeros. */
#pragma once

#include "base/segments.h"

typedef struct NameIndex NameIndex;

NameIndex *name_index_new(void);
void name_index_free(NameIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameIndex, name_index_free)

/* Appends a known name, which must outlive the index. */
void name_index_add(NameIndex *index, const char *name);
/* The position of the one known name that the spelling can mean, or -1. */
int name_index_find(const NameIndex *index, const char *spelling);
char *name_index_suggestion_new(const NameIndex *index, const char *spelling);

/* Gives each row the known name that it means, and sorts. Rows that mean none go to unknown, as do
 * those of a second file ("b/take" after "a/take") that would land on the same name. */
bool segments_adopt_names(Segments *segments, const NameIndex *index, Segments *unknown,
                          GError **error);

typedef enum { WHERE_BOTH_OCCUR, WHEREVER_UNIQUE } ExtensionRule;

/* With no recordings to go by, turns "take.mp4" into "take", unless there is a "take.mov" too. */
void segments_drop_extensions(Segments *segments, ExtensionRule rule);

/* The name without the extension of a video, picture or table. */
char *recording_stem_new(const char *name);
