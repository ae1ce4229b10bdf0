/* What a video or its pictures are: found once, then remembered by content. */
#pragma once

#include "features/cache.h"
#include "media/video.h"

typedef struct {
    Hash content;
    Hash stamp; /* changes when the file is touched */
    int width, height;
    bool untagged_hd;
    VideoExtent extent;
} Survey;

typedef enum {
    SURVEY_DONE,
    SURVEY_BUSY,       /* another is making it; ask again later */
    SURVEY_UNREADABLE, /* the error is the recording's fault */
    SURVEY_FAILED,
} SurveyOutcome;

/* It takes the options' picture rate and job. */
SurveyOutcome survey_take(const char *cache, const char *path, VideoOptions options, Survey *survey,
                          GError **error);

/* The same for a video in several files. It sets the starts in the list of chapters. */
SurveyOutcome survey_take_chapters(const char *cache, const char *path, json_t *chapters,
                                   VideoOptions options, Survey *survey, GError **error);

/* Fails when the file is no longer what was surveyed, so that nothing is cached under its hash. */
bool survey_check_current(const Survey *survey, const char *path, GError **error);

/* Whether an error from reading a recording says something about that recording. */
static inline bool error_blames_input(const GError *error) {
    return !g_error_matches(error, STEPWISE_ERROR, ERROR_CANCELLED) &&
           !g_error_matches(error, STEPWISE_ERROR, ERROR_MEMORY);
}
