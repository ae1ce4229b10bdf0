/* From the inputs that a user names to recordings. */
#include "features/found.h"
#include "features/store.h"

#include "base/files.h"
#include "base/limits.h"
#include "media/listing.h"

#include <errno.h>
#include <sys/stat.h>

static bool add_input(const char *input, Finding *finding, GError **error) {
    struct stat status;
    if (stat(input, &status) != 0)
        return fail(error, ERROR_IO, "%s: %s; check the path", input, g_strerror(errno));
    /* What `features` wrote of several streams is read through its list. */
    g_autofree char *streams = g_build_filename(input, "streams.csv", NULL);
    if (g_file_test(streams, G_FILE_TEST_IS_REGULAR) && list_recognise(streams, finding->text))
        return list_read(streams, finding, error);
    if (S_ISDIR(status.st_mode))
        return folder_search(input, finding, error);
    if (path_is_foreign_array(input))
        return fail(error, ERROR_INPUT,
                    "%s is in a format that stepwise does not read; save each recording's features "
                    "with numpy.save, or as CSV",
                    input);
    RecordingKind kind = found_kind(input);
    bool is_text = kind == RECORDING_TABLE && !path_has_extension(input, ".npy");
    if (is_text && list_recognise(input, finding->text))
        return list_read(input, finding, error);
    /* A shell's * brings a README or the labels along with the recordings. */
    g_auto(GStrv) headings =
        is_text ? table_headings_new(input, finding->text, &finding->passed_over) : NULL;
    if (!is_text || headings)
        found_add(finding->found, recording_new(NULL, input, kind), 1);
    return true;
}

static char *complaint_new(const char *input, const GError *why) {
    if (!g_file_test(input, G_FILE_TEST_IS_DIR))
        return g_strdup_printf("%s is no recording (%s)", input,
                               why ? why->message : "it is empty");
    return g_strdup_printf("%s holds no recordings (%s)", input,
                           why ? why->message
                               : "videos, folders of pictures, .npy files or tables of numbers");
}

static bool add_inputs(const char *const *inputs, TextOptions text, GArray *found, Job *job,
                       GError **error) {
    g_autoptr(GPtrArray) complaints = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *input = inputs; *input; input++) {
        guint before = found->len;
        Finding finding = {found, text, job};
        bool added = add_input(*input, &finding, error);
        g_autoptr(GError) why = finding.passed_over;
        if (!added)
            return false;
        if (found->len == before)
            g_ptr_array_add(complaints, complaint_new(*input, why));
    }
    if (found->len == 0)
        return fail(error, ERROR_INPUT, "%s; name a recording, a folder of them, or a list",
                    complaints->len ? (char *)complaints->pdata[0] : "there is no input");
    for (guint i = 0; i < complaints->len; i++)
        job_warn(job, "%s; passing over it", (char *)complaints->pdata[i]);
    return found->len <= LIMIT_RECORDINGS ||
           fail(error, ERROR_LIMIT, "%u recordings are over the limit of %d; name fewer of them",
                found->len, LIMIT_RECORDINGS);
}

static void drop_repeats(GArray *found, Job *job) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < found->len; i++) {
        const Found *one = found_at(found, i);
        if (one->recording->name)
            continue;
        if (!g_hash_table_contains(places, one->place)) {
            g_hash_table_add(places, one->place);
            continue;
        }
        job_warn(job, "%s is given twice; using it once", one->recording->path);
        g_array_remove_index(found, i--);
    }
}

GPtrArray *recordings_find(const char *const *inputs, const Settings *settings, Job *job,
                           GError **error) {
    g_autoptr(GArray) found = found_new();
    if (!add_inputs(inputs, text_options_from(settings), found, job, error))
        return NULL;
    drop_repeats(found, job);
    found_join_chapters(found, job);
    if (!lerobot_make_episodes(found, settings, job, error) || !found_name_all(found, error))
        return NULL;
    GPtrArray *recordings = recordings_new();
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(recordings, g_steal_pointer(&found_at(found, i)->recording));
    return recordings;
}
