/* Segments from what a user names: a procedure, a labels file, or a folder of labels. */
#pragma once

#include "api/call.h"
#include "formats/segment_files.h"
#include "procedure/procedure.h"

typedef struct {
    Procedure *procedure; /* NULL for labels */
    Segments *segments;   /* sorted */
    bool may_be_empty;    /* set before opening */
} SegmentSource;

/* The command lists these. */
extern const Setting segment_source_settings[];

/* format is that of labels, or NULL to tell it from the file. */
bool segment_source_open(SegmentSource *source, const Call *call, const char *path,
                         const char *format, GError **error);
void segment_source_clear(SegmentSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SegmentSource, segment_source_clear)
