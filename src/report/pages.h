/* The pages that commands write with `-o NAME.html`. Each needs nothing but itself, apart from
 * links to the videos. Pictures are the recordings' thumbnails; a recording without any is fine. */
#pragma once

#include "media/moment.h"
#include "procedure/procedure.h"

/* Predicted against true timelines, from two sorted tables. scores is the result of `eval steps`:
 * its numbers and "protocol" are shown, and its "matching", {predicted step: true step or null},
 * gives matched steps one colour. Without that, steps match by name. */
bool compare_page_write(const char *path, const Segments *predicted, const Segments *truth,
                        const json_t *scores, GError **error);

/* A storyboard of the result of `plan`, with its "warnings" (sentences), if any. A plan's
 * examples[i] belongs to steps[i], and may be null. When planning between named steps, start and
 * goal have no recording. */
bool plan_page_write(const char *path, const Procedure *procedure, const json_t *result,
                     Moment start, Moment goal, GError **error);

/* A strip of the ordered moments, the start first and the goal last. */
bool walk_page_write(const char *path, const Procedure *procedure, const Moment *moments, int count,
                     GError **error);

/* Each checked recording, cut into segments, beside a typical one of the procedure. result is that
 * of `check`; a deviation's sentence is its "message". */
bool check_page_write(const char *path, const Procedure *procedure, const GPtrArray *recordings,
                      const Segments *segments, const json_t *result, GError **error);

/* A contact sheet of the result of `find`, whose matches lie in the procedure's recordings. */
bool find_page_write(const char *path, const Procedure *procedure, Moment query,
                     const json_t *result, GError **error);
