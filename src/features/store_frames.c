/* Preparing videos and pictures. */
#include "features/store_state.h"

#include "base/files.h"
#include "media/listing.h"

/* Not so a PNG that moves. A JPEG may carry a second picture, which is no later frame. */
static bool is_lone_picture(const Recording *recording, VideoExtent extent) {
    bool moves =
        path_has_extension(recording->path, ".png") && extent.end * extent.frame_rate > 1.5;
    return recording->kind == RECORDING_PICTURES && !moves && !path_holds_pictures(recording->path);
}

static GArray *footage_new(Batch batch) {
    GArray *footage = g_array_new(false, false, sizeof(Footage));
    for (guint i = 0; i < batch.recordings->len; i++) {
        const Recording *recording = batch_sound(batch, i, false);
        if (!recording)
            continue;
        const Survey *survey = &source_of(batch.store, recording)->survey;
        double duration = fmin(recording->end, survey->extent.end) - recording->start;
        Footage one = {survey->width, survey->height,
                       is_lone_picture(recording, survey->extent) ? 0 : duration,
                       survey->extent.frame_rate, recording->kind == RECORDING_PICTURES};
        g_array_append_val(footage, one);
    }
    return footage;
}

/* A recipe's model may have moved, so the user can name another place that holds the same. */
static bool need_sampler(FeatureStore *store, GError **error) {
    if (store->sampler)
        return true;
    const Recipe *recipe = &store->recipe;
    const char *name = settings_text(store->settings, "backbone");
    name = name ? name : recipe->backbone;
    if (!recipe_check_backbone(recipe, name, error))
        return false;
    store->sampler = sampler_new(store->cache, recipe, name, store->job);
    return true;
}

static bool place(Batch batch, Recording *recording, GError **fault) {
    const Source *source = source_of(batch.store, recording);
    VideoExtent extent = source->survey.extent;
    json_decref(recording->chapters);
    recording->chapters = json_incref(source->chapters);
    if (is_lone_picture(recording, extent))
        extent = (VideoExtent){1 / batch.store->recipe.rate, batch.store->recipe.rate};
    recording->frame_rate = extent.frame_rate;
    return batch_place(batch, recording, 0, extent.end, fault);
}

static void warn_of_flaws(FeatureStore *store, const Stretch *stretches, guint count) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) first_with = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        const Recording *recording = stretches[i].recording;
        const Survey *survey = stretches[i].survey;
        Hash all = chunk_key(stretches[i], stretch_chunks(stretches[i]) - 1);
        const char *twin = g_hash_table_lookup(first_with, all.text);
        if (twin)
            job_warn(store->job, "the recordings %s and %s are the same video; both are used", twin,
                     recording->name);
        else
            g_hash_table_insert(first_with, g_strdup(all.text), recording->name);
        if (!g_hash_table_add(told, recording->path))
            continue;
        if (survey->extent.others)
            job_warn(store->job,
                     "%s holds %d videos; using the one that a player shows. For another, copy it "
                     "out with `ffmpeg -i FILE -map 0:v:NUMBER -c copy OUT`",
                     recording->path, survey->extent.others + 1);
        if (survey->extent.paused)
            job_warn(store->job,
                     "%s has no frames for a long while; the last one before stands for that time",
                     recording->path);
        if (survey->extent.truncated)
            job_warn(store->job, "%s is truncated; using the %.1f s that decode", recording->path,
                     survey->extent.end);
        else if (sampler_met_damage(store->sampler, survey))
            job_warn(store->job, "%s is damaged in places; using the frames that decode",
                     recording->path);
    }
}

static bool sample(Batch batch, GError **error) {
    FeatureStore *store = batch.store;
    g_autofree Stretch *stretches = g_new(Stretch, batch.recordings->len);
    g_autofree guint *origins = g_new(guint, batch.recordings->len);
    g_autofree GError **faults = g_new0(GError *, batch.recordings->len);
    guint count = 0, sound = 0;
    for (guint i = 0; i < batch.recordings->len; i++) {
        Recording *recording = batch_sound(batch, i, false);
        if (!recording || !place(batch, recording, &batch.faults[i]))
            continue;
        origins[count] = i;
        stretches[count++] =
            (Stretch){recording, &source_of(store, recording)->survey, &store->recipe};
    }
    bool filled = sampler_fill(store->sampler, stretches, (int)count, faults, error);
    for (guint i = 0; i < count; i++)
        if (!(batch.faults[origins[i]] = faults[i]))
            stretches[sound++] = stretches[i];
    if (!filled)
        return false;
    warn_of_flaws(store, stretches, sound);
    return sound == 0 || store->recipe.columns > 0 ||
           sampler_read_columns(store->sampler, stretches[0], &store->recipe.columns, error);
}

/* Sampling may take hours, so what the user can mend meanwhile is said before it. */
static void warn_early(Batch batch) {
    const FeatureStore *store = batch.store;
    guint videos = 0, bad = 0;
    for (guint i = 0; i < batch.recordings->len; i++) {
        videos += recordings_at(batch.recordings, (int)i)->kind == RECORDING_VIDEO;
        bad += batch.faults[i] != NULL;
    }
    if (videos == batch.recordings->len && settings_given(store->settings, "rate") &&
        !settings_given(store->settings, "states"))
        job_warn(store->job, "--rate is for feature tables and folders of pictures; videos keep "
                             "their own times, and --fps sets how often they are sampled");
    if (bad && !settings_flag(store->settings, "skip-bad"))
        job_note(store->job,
                 "%u of %u recordings cannot be read; the others go into the cache first.", bad,
                 batch.recordings->len);
}

bool batch_prepare_frames(Batch batch, GError **error) {
    FeatureStore *store = batch.store;
    g_autoptr(GArray) footage = footage_new(batch);
    if (footage->len == 0)
        return true;
    warn_early(batch);
    if (store->recipe.rate == 0 &&
        !recipe_choose(&store->recipe, store->settings, (const Footage *)(void *)footage->data,
                       (int)footage->len, error))
        return false;
    if (store->recipe.backbone)
        return need_sampler(store, error) && sample(batch, error);
    for (guint i = 0; i < batch.recordings->len; i++)
        if (batch_sound(batch, i, false))
            g_set_error(&batch.faults[i], STEPWISE_ERROR, ERROR_INPUT,
                        "%s is no feature table, and the procedure was learned from tables; give "
                        "its features, from the same extractor",
                        recordings_at(batch.recordings, (int)i)->path);
    return true;
}
