/* Which of the things in a folder are recordings. */
#include "features/found.h"

#include "base/files.h"
#include "base/limits.h"
#include "media/listing.h"
#include "media/picture_series.h"
#include "media/tiff.h"
#include "media/video.h"

#include <string.h>
#include <sys/stat.h>

/* A TIFF file with up to this many pages is one picture's channels, where it has neighbours. */
enum { MOST_CHANNELS = 4 };

typedef struct {
    GArray *found;
    Job *job;
    Finding *finding;
    GHashTable *visited; /* folders, so that links may form a ring */
    bool mentioned_pictures;
} Search;

static bool holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_first_visit(Search *search, const char *folder) {
    struct stat status = {0};
    stat(folder, &status);
    return g_hash_table_add(search->visited, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
                                                             (uintmax_t)status.st_ino));
}

/* A file among the recordings must also be named as a table is. Labels may be all numbers, so
 * their folders are known by name. */
static bool is_named_as_table(const char *path) {
    static const char *const label_folders[] = {"groundtruth", "annotations", "labels", NULL};
    g_autofree char *plain = g_ascii_strdown(path, -1);
    g_autofree char *parent = g_path_get_dirname(plain);
    g_autofree char *folder = g_path_get_basename(parent);
    g_autofree char *name = g_path_get_basename(plain);
    return (path_is_text(name) || !strchr(name, '.')) && !g_strv_contains(label_folders, folder);
}

static bool is_recording(Finding *finding, const char *path, RecordingKind kind, GStrv *headings) {
    if (path_is_video(path) || path_has_extension(path, ".npy"))
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || path_is_by_product(path))
        return false;
    if (kind != RECORDING_TABLE)
        return video_recognise(path);
    GError **why = finding->passed_over ? NULL : &finding->passed_over;
    *headings = is_named_as_table(path) ? table_headings_new(path, finding->text, why) : NULL;
    return *headings != NULL;
}

/* A procedure's previews and an archive's leftovers are no performances. */
static bool is_worth_searching(const char *parent, const char *folder) {
    if (lerobot_recognise(parent))
        return g_str_has_suffix(folder, holds(parent, "videos") ? "/videos" : "/images");
    return !holds(folder, "procedure.json") && !g_str_has_suffix(folder, "/__MACOSX");
}

/* Pictures beside videos are posters, and a few tables beside many pictures are their notes. */
static bool is_picture_folder(const GArray *found, guint first, guint pictures, int depth) {
    for (guint i = first; i < found->len; i++)
        if (found_at(found, i)->recording->kind != RECORDING_TABLE ||
            found_at(found, i)->depth != depth + 1)
            return false;
    return pictures > found->len - first && (pictures > 1 || depth == 0);
}

/* Among tables, a file of their type that holds none may be a broken one, so it is mentioned. */
static void mention_odd_tables(const Search *search, guint first, int depth,
                               const GPtrArray *others) {
    const Found *last = NULL;
    for (guint i = first; others->len > 0 && i < search->found->len; i++)
        if (found_at(search->found, i)->depth == depth + 1 &&
            path_is_text(found_at(search->found, i)->place))
            last = found_at(search->found, i);
    if (!last)
        return;
    for (guint i = 0; i < others->len; i++)
        if (path_has_extension(others->pdata[i], strrchr(last->place, '.')))
            job_note(search->job, "Passing over %s, which is no table of numbers.",
                     (char *)others->pdata[i]);
}

/* Folders of one data set are alike, so only the first is mentioned. */
static void mention_other_pictures(Search *search, const char *folder, GPtrArray *pictures) {
    if (search->mentioned_pictures)
        return;
    g_autofree char *other = NULL;
    guint others = pictures_keep_one_series(pictures, &other);
    int pages = tiff_page_count(pictures->pdata[0]);
    if (others)
        job_warn(search->job,
                 "%s holds several series of pictures; using the %u like %s, and passing over %u "
                 "such as %s. Give each recording a folder of its own",
                 folder, pictures->len, strrchr(pictures->pdata[0], '/') + 1, others,
                 strrchr(other, '/') + 1);
    if (pages > 1)
        job_warn(search->job,
                 "%s has %d pages; using the first of each file, as one recording. Name the files "
                 "themselves if each is a recording",
                 (char *)pictures->pdata[0], pages);
    search->mentioned_pictures = others || pages > 1;
}

static bool search_folder(Search *search, const char *folder, int depth, GError **error) {
    if (!is_first_visit(search, folder))
        return true;
    g_autoptr(GPtrArray) paths = listing_new(folder, error);
    if (!paths)
        return false;
    g_autoptr(GPtrArray) others = g_ptr_array_new(), pictures = g_ptr_array_new();
    bool is_data_set = lerobot_recognise(folder);
    guint first = search->found->len;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        RecordingKind kind = found_kind(path);
        GStrv headings = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (is_worth_searching(folder, path) && !search_folder(search, path, depth + 1, error))
                return false;
        } else if (is_data_set) {
            continue;
        } else if (kind == RECORDING_PICTURES && tiff_page_count(path) <= MOST_CHANNELS) {
            g_ptr_array_add(pictures, (char *)path);
        } else if (kind == RECORDING_PICTURES ||
                   is_recording(search->finding, path, kind, &headings)) {
            found_add(search->found, recording_new(NULL, path, kind), depth + 1);
            found_at(search->found, search->found->len - 1)->headings = headings;
        } else {
            g_ptr_array_add(others, (char *)path);
        }
        if (search->found->len > LIMIT_RECORDINGS)
            return fail(error, ERROR_LIMIT,
                        "%s holds more recordings than the limit of %d; name fewer of them", folder,
                        LIMIT_RECORDINGS);
    }
    if (is_picture_folder(search->found, first, pictures->len, depth)) {
        mention_other_pictures(search, folder, pictures);
        g_array_set_size(search->found, first);
        found_add(search->found, recording_new(NULL, folder, RECORDING_PICTURES), MAX(1, depth));
    }
    mention_odd_tables(search, first, depth, others);
    return true;
}

typedef struct {
    guint videos, picture_folders, arrays, texts;
    const char *picture_folder; /* one of them */
} Census;

static Census take_census(const GArray *found, guint first) {
    Census census = {0};
    for (guint i = first; i < found->len; i++) {
        const Recording *recording = found_at(found, i)->recording;
        bool array = path_has_extension(recording->path, ".npy");
        census.videos += recording->kind == RECORDING_VIDEO;
        census.picture_folders += recording->kind == RECORDING_PICTURES;
        census.arrays += array;
        census.texts += recording->kind == RECORDING_TABLE && !array;
        if (recording->kind == RECORDING_PICTURES)
            census.picture_folder = recording->path;
    }
    return census;
}

/* Frames and tables cannot be compared, and a folder with both has one as a by-product. Text
 * beside several videos is their sensors' logs, of which each may have many. */
static void keep_one_kind(GArray *found, guint first, const char *folder, Job *job) {
    Census census = take_census(found, first);
    guint frames = census.videos + census.picture_folders, tables = census.arrays + census.texts;
    bool keep_tables =
        census.arrays > frames || (tables > frames + census.videos && census.videos < 2);
    if (!keep_tables && census.videos && census.picture_folders)
        job_warn(job,
                 "%s holds videos, and also folders of pictures such as %s; each of those is taken "
                 "for a recording too",
                 folder, census.picture_folder);
    if (!tables || !frames)
        return;
    g_autofree char *example = NULL;
    for (guint i = found->len; i-- > first;) {
        const Recording *recording = found_at(found, i)->recording;
        if ((recording->kind == RECORDING_TABLE) == keep_tables)
            continue;
        g_free(example);
        example = g_strdup(recording->path);
        g_array_remove_index(found, i);
    }
    job_warn(job, "%s holds both videos and feature tables; passing over the %s, such as %s",
             folder, keep_tables ? "videos" : "tables", example);
}

bool folder_search(const char *folder, Finding *finding, GError **error) {
    GArray *found = finding->found;
    Job *job = finding->job;
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint first = found->len;
    if (!search_folder(&(Search){found, job, finding, visited}, folder, 0, error))
        return false;
    found_drop_side_files(found, first, folder, job);
    keep_one_kind(found, first, folder, job);
    /* A data set without videos still has its tables. */
    if (found->len == first && lerobot_recognise(folder)) {
        g_autofree char *info = g_build_filename(folder, "meta", "info.json", NULL);
        found_add(found, recording_new(NULL, info, RECORDING_TABLE), 2);
    }
    return true;
}
