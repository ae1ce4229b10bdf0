/* Label Studio's tasks with timeline labels. Frames start at 1, and a range includes its end. */
#include "formats/segments/format.h"

#include "base/files.h"
#include "formats/numbers.h"

#include <string.h>

#define CONFIG_ENDING ".config.xml"
#define LOCAL_FILES "/data/local-files/?d="
/* What Label Studio counts in when its config names no rate. */
static const double DEFAULT_RATE = 24;

/* The full export has a task's fields under "data", and JSON-MIN has them beside the labels. */
static const json_t *data_of(const json_t *task) {
    const json_t *data = json_object_get(task, "data");
    return json_is_object(data) ? data : task;
}

static const char *video_of(const json_t *data) {
    const char *video = json_get_text(data, "video");
    return video ? video : json_get_text(data, "video_url");
}

static bool recognise(const char *path) {
    g_autoptr(json_t) root = file_read_json(path, NULL);
    const json_t *task = json_is_array(root) ? json_array_get(root, 0) : root;
    return data_of(task) != task || video_of(task);
}

/* The file that an address names: with its folders if it is a local file or known recordings can
 * tell which of them matter, and without the eight digits that an upload puts before its name. */
static char *video_name_new(const SegmentFile *file, const char *url) {
    const char *local = strstr(url, "?d="), *from = local ? local + strlen("?d=") : url;
    g_autofree char *escaped = g_strndup(from, strcspn(from, "?&"));
    g_autofree char *path = g_uri_unescape_string(escaped, NULL);
    const char *plain = path && g_utf8_validate(path, -1, NULL) ? path : escaped;
    const char *slash = strrchr(plain, '/'), *last = slash ? slash + 1 : plain;
    if (strstr(url, "/upload/") && strspn(last, "0123456789abcdef") == 8 && last[8] == '-')
        return g_strdup(last + 9);
    return g_strdup(segment_file_recording(file, plain) ? plain : last);
}

/* A member's number, also where it is written as text; NAN when there is none. */
static double number_of(const json_t *object, const char *key) {
    double number = json_get_number(object, key);
    const char *text = json_get_text(object, key);
    return !text || number_parse(text, &number) ? number : NAN;
}

static bool task_rate(const SegmentFile *file, const json_t *data, const char *name, double *rate,
                      GError **error) {
    if (json_object_get(data, "fps")) {
        *rate = number_of(data, "fps");
        return (*rate > 0 && isfinite(*rate)) ||
               fail(error, ERROR_INPUT,
                    "%s: the \"fps\" of '%s' is no frame rate; correct or remove it", file->path,
                    name);
    }
    *rate = segment_file_rate(file, segment_file_recording(file, name));
    if (*rate > 0 && file->options.rate <= 0 && file->options.job)
        job_warn(
            file->options.job,
            "%s gives no \"fps\" for '%s', so its own %g frames a second are taken; if the "
            "labelling config had another frameRate (24 by default), use `stepwise convert --rate`",
            file->path, name, *rate);
    return *rate > 0 ||
           fail(error, ERROR_USAGE,
                "%s counts frames, and gives no \"fps\" for '%s'; use `stepwise convert --rate` "
                "with the frameRate of the labelling config (24 if it names none)",
                file->path, name);
}

typedef struct {
    const SegmentFile *file;
    Segments *segments;
    const char *recording;
    double rate;
} Task;

static bool read_region(const Task *task, const json_t *value, double confidence, GError **error) {
    const json_t *ranges = json_object_get(value, "ranges"),
                 *labels = json_object_get(value, "timelinelabels");
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        double first = number_of(json_array_get(ranges, i), "start");
        double last = number_of(json_array_get(ranges, i), "end");
        if (!(first >= 0 && last >= first))
            return fail(error, ERROR_INPUT,
                        "%s: a range of '%s' goes from frame %g to %g; write it like {\"start\": "
                        "1, \"end\": 24}",
                        task->file->path, task->recording, first, last);
        for (size_t j = 0; j < json_array_size(labels); j++) {
            const char *step = json_string_value(json_array_get(labels, j));
            Segment row = {task->recording, fmax(first - 1, 0) / task->rate, last / task->rate,
                           step ? step : "", confidence};
            if (!segment_file_add(task->file, task->segments, row, error))
                return false;
        }
    }
    return true;
}

/* The last that was not skipped. */
static const json_t *latest(const json_t *attempts) {
    for (size_t i = json_array_size(attempts); i-- > 0;) {
        const json_t *attempt = json_array_get(attempts, i);
        if (json_is_object(attempt) && !json_is_true(json_object_get(attempt, "was_cancelled")))
            return attempt;
    }
    return NULL;
}

/* A task's timeline regions: a person's, else a model's. JSON-MIN lists them under any name. */
static const json_t *regions_of(const json_t *task, bool *predicted) {
    const json_t *annotation = latest(json_object_get(task, "annotations"));
    const json_t *prediction = latest(json_object_get(task, "predictions"));
    *predicted = !annotation && prediction;
    if (annotation || prediction)
        return json_object_get(annotation ? annotation : prediction, "result");
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)task, key, member) {
        if (json_object_get(json_array_get(member, 0), "ranges"))
            return member;
    }
    return NULL;
}

static bool read_task(const SegmentFile *file, const json_t *object, size_t number,
                      GHashTable *seen, Segments *segments, GError **error) {
    bool predicted = false;
    const json_t *data = data_of(object), *regions = regions_of(object, &predicted);
    const char *named = json_get_text(data, "recording"), *video = video_of(data);
    if (!named && !video)
        return fail(error, ERROR_INPUT,
                    "%s: task number %zu has no \"video\" or \"recording\" in its data; add one",
                    file->path, number);
    if (json_array_size(regions) == 0)
        return true;
    g_autofree char *name = named ? g_strdup(named) : video_name_new(file, video);
    if (!g_hash_table_add(seen, g_strdup(name)))
        return fail(error, ERROR_INPUT,
                    "%s: task number %zu labels '%s' a second time; remove one, or give each a "
                    "\"recording\" in its data",
                    file->path, number, name);
    Task task = {file, segments, name};
    if (!task_rate(file, data, name, &task.rate, error))
        return false;
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i),
                     *value = json_object_get(region, "value");
        if (!read_region(&task, value ? value : region,
                         predicted ? json_get_number(region, "score") : NAN, error))
            return false;
    }
    return true;
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(json_t) root = file_read_json(file->path, error);
    if (!root)
        return false;
    g_autoptr(json_t) tasks = json_is_array(root) ? json_incref(root) : json_pack("[O]", root);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int before = segments->count;
    for (size_t i = 0; i < json_array_size(tasks); i++)
        if (!read_task(file, json_array_get(tasks, i), i + 1, seen, segments, error))
            return false;
    return segments->count > before || g_hash_table_size(seen) == 0 ||
           fail(error, ERROR_INPUT,
                "%s has labels, but none on the timeline; label with <TimelineLabels>", file->path);
}

static json_t *region_new(const Segment *row, int number, double rate) {
    json_int_t first = llround(row->start * rate) + 1, last = llround(row->end * rate);
    g_autofree char *id = g_strdup_printf("segment-%d", number);
    json_t *region =
        json_pack("{ss ss ss ss s{s[{sI sI}] s[s]}}", "id", id, "from_name", "steps", "to_name",
                  "video", "type", "timelinelabels", "value", "ranges", "start", first, "end",
                  MAX(first, last), "timelinelabels", row->step);
    if (!isnan(row->confidence))
        json_object_set_new(region, "score", json_rounded(row->confidence, 3));
    return region;
}

static char *video_url_new(const Recording *recording, const char *name) {
    g_autofree char *path = recording && recording->kind == RECORDING_VIDEO && recording->path
                                ? g_canonicalize_filename(recording->path, NULL)
                                : g_strconcat("/", name, ".mp4", NULL);
    g_autofree char *escaped = g_uri_escape_string(path + 1, "/", false);
    return g_strconcat(LOCAL_FILES, escaped, NULL);
}

/* Our guesses are a prediction for a person to correct, and the user's word is an annotation. */
static json_t *task_new(const SegmentFile *file, const char *name, SegmentRun run) {
    const Recording *recording = segment_file_recording(file, name);
    double rate = segment_file_rate(file, recording);
    rate = rate > 0 ? rate : DEFAULT_RATE;
    json_t *regions = json_array();
    bool guessed = true;
    for (int i = 0; i < run.count; i++) {
        json_array_append_new(regions, region_new(&run.rows[i], i + 1, rate));
        guessed &= !isnan(run.rows[i].confidence);
    }
    g_autofree char *url = video_url_new(recording, name);
    return json_pack("{s{ss ss sf} s[{ss* so}]}", "data", "video", url, "recording", name, "fps",
                     rate, guessed ? "predictions" : "annotations", "model_version",
                     guessed ? "stepwise" : NULL, "result", regions);
}

static bool write_file(const SegmentFile *file, const char *recording G_GNUC_UNUSED,
                       SegmentRun rows, GString *out, GError **error) {
    Segments view = {.rows = (Segment *)rows.rows, .count = rows.count};
    g_autoptr(json_t) tasks = json_array();
    for (SegmentRun run = {0}; segments_next_run(&view, &run);)
        json_array_append_new(tasks, task_new(file, run.rows->recording, run));
    return append_json(out, tasks, error);
}

static bool write_config(const SegmentFile *file, const char *folder,
                         const Segments *segments G_GNUC_UNUSED, GError **error) {
    g_autoptr(GString) out =
        g_string_new("<View>\n  <TimelineLabels name=\"steps\" toName=\"video\">\n");
    for (guint i = 0; i < file->steps->len; i++)
        append_markup(out, "    <Label value=\"%s\"/>\n", (const char *)file->steps->pdata[i]);
    g_string_append(
        out,
        "  </TimelineLabels>\n"
        "  <Video name=\"video\" value=\"$video\" frameRate=\"$fps\" timelineHeight=\"120\"/>\n"
        "</View>\n");
    g_autofree char *path = g_strconcat(folder, "/", file->name, CONFIG_ENDING, NULL);
    if (!file_write_text(path, out->str, error))
        return false;
    if (file->options.job)
        job_note(file->options.job, "The labelling config for Label Studio is in %s", path);
    return true;
}

const SegmentFormat label_studio_format = {
    .name = "label-studio",
    .extension = ".json",
    .recognise = recognise,
    .read = read_file,
    .write = write_file,
    .write_steps = write_config,
};
