/* ELAN's annotation format, EAF 3.0: time slots in milliseconds, and tiers of annotations. */
#pragma once

#include "formats/segments/format.h"

/* Annotations on one tier must not overlap, so overlapping rows go on to "steps-2" and further. */
#define ELAN_TIER "steps"
#define ELAN_NAME_PROPERTY "stepwise-recording"
#define ELAN_GUESSES_PROPERTY "stepwise-guesses"

bool elan_read(const SegmentFile *file, Segments *segments, GError **error);

/* The stem of a path's or an address's last part. */
char *elan_media_name_new(const char *url);
bool elan_named_after(const char *name, const char *media);

/* That property's text; NULL when no row is a guess. */
char *elan_guesses_new(SegmentRun run);
/* Gives the rows their confidences back, unless any row has changed. */
void elan_guesses_restore(Segment *first, int count, const char *guesses);
