#include "report/previews.h"

#include "media/clip.h"
#include "media/playback.h"

/* Named after what it shows, so that it survives moving and relearning but never stands in for
 * another video of the same name. */
char *preview_path_new(const Procedure *procedure, const Recording *recording) {
    g_autofree char *stretch =
        g_strdup_printf("%s %.3f %.3f", recording->name, recording->start, recording->end);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)stretch, -1);
    const Thumbnail *middle =
        recording_thumbnail(recording, (recording->start + recording->end) / 2);
    if (middle)
        g_checksum_update(checksum, g_bytes_get_data(middle->jpeg, NULL),
                          (gssize)g_bytes_get_size(middle->jpeg));
    return g_strdup_printf("%s/previews/%.16s.mp4", procedure->folder,
                           g_checksum_get_string(checksum));
}

typedef struct {
    const Procedure *procedure;
    Job *job;
    atomic_int count;
} Previews;

static bool write_preview(int index, void *data, GError **error) {
    Previews *previews = data;
    const Recording *recording = recordings_at(previews->procedure->recordings, index);
    if (!recording_has_motion(recording))
        return true;
    g_autofree char *path = preview_path_new(previews->procedure, recording);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (!g_file_test(recording->path, G_FILE_TEST_EXISTS)) {
            job_warn(previews->job,
                     "%s has moved, so it gets no preview; say where it is with "
                     "--recordings DIR",
                     recording->path);
            return true;
        }
        if (!clip_write(recording, recording->start, recording->end, CLIP_PREVIEW, path,
                        previews->job, error))
            return false;
    }
    previews->count++;
    return true;
}

bool previews_write(const Procedure *procedure, int *count, Job *job, GError **error) {
    Previews previews = {procedure, job};
    bool done = job_parallel(job, "Making previews", (int)procedure->recordings->len, write_preview,
                             &previews, error);
    *count = previews.count;
    return done;
}
