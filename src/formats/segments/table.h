/* The tables that the format "csv" reads. */
#pragma once

#include "formats/csv.h"
#include "formats/segments/format.h"

bool segment_table_read(const SegmentFile *file, Segments *segments, GError **error);

/* A row for each start and each stop, as BORIS and The Observer export them. */
bool event_table_recognise(const char *path, TextOptions options);
bool event_table_read(const SegmentFile *file, Segments *segments, GError **error);

/* A cell's time; frames are those of the recording, unless the caller gave a rate. */
bool table_row_seconds(const SegmentFile *file, const CsvFile *csv, int row, int column,
                       const char *recording, double *seconds, GError **error);
/* Says which columns were taken for what, where their headings are not ours. */
void table_tell_roles(const SegmentFile *file, const CsvFile *csv, bool has_recording);
