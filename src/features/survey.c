#include "features/survey.h"

#include "base/json.h"
#include "base/system.h"
#include "media/chapters.h"
#include "media/listing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* File times are coarse, so a file this fresh could change again and keep its stamp. */
enum { SETTLING_SECONDS = 3 };
/* Rises when a survey would come out differently. The features that the cache holds stay. */
enum { SURVEY_VERSION = 2 };

/* Without the device's number, which differs between the machines that mount a disk. */
static Hash stamp_of(const char *path, bool *settled) {
    struct stat status = {0};
    stat(path, &status);
    if (settled && status.st_ctime + SETTLING_SECONDS > time(NULL))
        *settled = false;
    g_autofree char *place = g_canonicalize_filename(path, NULL);
    return hash_of("stamp %s %ju %jd %jd.%ld %jd.%ld", place, (uintmax_t)status.st_ino,
                   (intmax_t)status.st_size, (intmax_t)status.st_mtime,
                   system_modified(&status).tv_nsec, (intmax_t)status.st_ctime,
                   system_changed(&status).tv_nsec);
}

bool survey_check_current(const Survey *survey, const char *path, GError **error) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) ||
           g_str_equal(stamp_of(path, NULL).text, survey->stamp.text) ||
           fail(error, ERROR_INPUT, "%s changed while it was being read; wait until it is complete",
                path);
}

static GPtrArray *files_new(const char *path, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return listing_pictures_new(path, error);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(files, g_strdup(path));
    return files;
}

static bool hash_content(const GPtrArray *files, VideoOptions options, Hash *content,
                         GError **error) {
    for (guint i = 0; i < files->len; i++) {
        Hash own;
        if (!g_file_test(files->pdata[i], G_FILE_TEST_IS_REGULAR))
            return fail(error, ERROR_IO, "%s is missing, or no regular file; check the path",
                        (char *)files->pdata[i]);
        if (!hash_file(files->pdata[i], &own, error) ||
            !job_progress(options.job, NULL, 0, 0, error))
            return false;
        *content = hash_of("%s %s", content->text, own.text);
    }
    return true;
}

static bool measure(const char *path, VideoOptions options, Survey *survey, GError **error) {
    g_autoptr(Video) video = video_open(path, options, error);
    if (!video)
        return false;
    survey->width = video_info(video).width;
    survey->height = video_info(video).height;
    survey->untagged_hd = video_info(video).untagged_hd;
    return video_extent(path, options, &survey->extent, error);
}

static bool recall(const char *cache, Hash key, Survey *survey) {
    g_autoptr(GBytes) bytes = cache_get(cache, key);
    g_autoptr(json_t) object =
        bytes ? json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL) : NULL;
    const char *content = NULL;
    int truncated = 0, paused = 0, untagged_hd = 0;
    if (json_unpack(object, "{ss si si sF sF sb sb sb si}", "content", &content, "width",
                    &survey->width, "height", &survey->height, "end", &survey->extent.end,
                    "frame_rate", &survey->extent.frame_rate, "truncated", &truncated, "paused",
                    &paused, "untagged_hd", &untagged_hd, "others", &survey->extent.others) != 0)
        return false;
    g_strlcpy(survey->content.text, content, sizeof survey->content.text);
    survey->extent.truncated = truncated;
    survey->extent.paused = paused;
    survey->untagged_hd = untagged_hd;
    return true;
}

static bool remember(const char *cache, Hash key, const Survey *survey, GError **error) {
    g_autoptr(json_t) object = json_pack(
        "{ss si si sf sf sb sb sb si}", "content", survey->content.text, "width", survey->width,
        "height", survey->height, "end", survey->extent.end, "frame_rate",
        survey->extent.frame_rate, "truncated", survey->extent.truncated, "paused",
        survey->extent.paused, "untagged_hd", survey->untagged_hd, "others", survey->extent.others);
    char text[512];
    return cache_put(cache, key, text, json_dumpb(object, text, sizeof text, 0), error);
}

static SurveyOutcome outcome_of(GError *cause, GError **error) {
    SurveyOutcome outcome = error_blames_input(cause) ? SURVEY_UNREADABLE : SURVEY_FAILED;
    g_propagate_error(error, cause);
    return outcome;
}

SurveyOutcome survey_take(const char *cache, const char *path, VideoOptions options, Survey *survey,
                          GError **error) {
    GError *cause = NULL;
    g_autoptr(GPtrArray) files = files_new(path, &cause);
    if (!files)
        return outcome_of(cause, error);
    /* Pictures at another rate are another recording. */
    double rate = path_holds_pictures(path) ? video_picture_rate(options) : 0;
    *survey = (Survey){.content = hash_of("rate %" PRIx64, double_bits(rate)),
                       .stamp = stamp_of(path, NULL)};
    Hash by_stamps = hash_of("survey %d by stamps %s", SURVEY_VERSION, survey->content.text);
    bool settled = true;
    for (guint i = 0; i < files->len; i++)
        by_stamps = hash_of("%s %s", by_stamps.text, stamp_of(files->pdata[i], &settled).text);

    g_auto(Claim) claim = {0};
    if (recall(cache, by_stamps, survey))
        return SURVEY_DONE;
    if (!cache_claim(cache, by_stamps, &claim))
        return SURVEY_BUSY;
    if (recall(cache, by_stamps, survey)) /* the claim's last owner has just finished */
        return SURVEY_DONE;
    if (!hash_content(files, options, &survey->content, &cause))
        return outcome_of(cause, error);
    Hash by_content = hash_of("survey %d %s", SURVEY_VERSION, survey->content.text);
    if (!recall(cache, by_content, survey)) {
        if (!measure(path, options, survey, &cause))
            return outcome_of(cause, error);
        if (!survey_check_current(survey, path, error))
            return SURVEY_UNREADABLE;
        if (!remember(cache, by_content, survey, error))
            return SURVEY_FAILED;
    }
    /* The stamps only save time, so a cache that cannot be written does without them. */
    if (settled)
        remember(cache, by_stamps, survey, NULL);
    return SURVEY_DONE;
}

SurveyOutcome survey_take_chapters(const char *cache, const char *path, json_t *chapters,
                                   VideoOptions options, Survey *survey, GError **error) {
    SurveyOutcome outcome = survey_take(cache, path, options, survey, error);
    for (int i = 1; outcome == SURVEY_DONE && i < chapter_count(chapters); i++) {
        g_autofree char *own = chapter_path_new(path, chapters, i);
        Survey part = {0};
        outcome = survey_take(cache, own, options, &part, error);
        json_object_set_new(json_array_get(chapters, i - 1), "start",
                            json_real(survey->extent.end));
        survey->content = hash_of("%s then %s", survey->content.text, part.content.text);
        survey->extent.end += part.extent.end;
        survey->extent.truncated |= part.extent.truncated;
    }
    return outcome;
}
