#include "formats/segments/label_studio.h"

#include "base/files.h"
#include "formats/numbers.h"
#include "formats/segments/json_rows.h"

#include <string.h>

/* The full export has a task's fields under "data", and JSON-MIN has them beside the labels. */
static const json_t *data_of(const json_t *task) {
    const json_t *data = json_object_get(task, "data");
    return json_is_object(data) ? data : task;
}

/* A template may call its medium anything. */
static const char *video_of(const json_t *data) {
    static const char *const usual[] = {"video", "video_url", "audio"};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (json_get_text(data, usual[i]) && *json_get_text(data, usual[i]) != '<')
            return json_get_text(data, usual[i]);
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)data, key, member) {
        const char *text = json_is_string(member) ? json_string_value(member) : "<";
        g_autofree char *path =
            g_strndup(text, strstr(text, "?d=") ? strlen(text) : strcspn(text, "?"));
        g_autofree char *stem = recording_stem_new(path);
        if (*text != '<' && !g_str_equal(stem, path))
            return text;
    }
    return NULL;
}

static const json_t *labels_of(const json_t *value) {
    static const char *const kinds[] = {"timelinelabels", "labels", "timeserieslabels"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (json_is_array(json_object_get(value, kinds[i])))
            return json_object_get(value, kinds[i]);
    return NULL;
}

/* Spans of a text have a start and an end too. */
static bool is_timed(const json_t *value) {
    return json_object_get(value, "ranges") ||
           (labels_of(value) && json_object_get(value, "start") && !json_object_get(value, "text"));
}

static bool is_task(const json_t *object) {
    const json_t *data = data_of(object);
    if (data != object)
        return video_of(data) || json_get_text(data, "recording") ||
               json_object_get(object, "annotations") || json_object_get(object, "predictions");
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)object, key, member) {
        if (is_timed(json_array_get(member, 0)))
            return true;
    }
    return json_object_get(object, "annotation_id") && json_object_get(object, "annotator") &&
           !json_is_segment(object);
}

static json_t *tasks_new(const SegmentFile *file, GError **error) {
    g_autoptr(json_t) root = file_read_json_as(file->path, file->options.text.encoding, error);
    return !root ? NULL : json_is_array(root) ? json_incref(root) : json_pack("[O]", root);
}

bool label_studio_recognise(const SegmentFile *file) {
    g_autoptr(json_t) tasks = tasks_new(file, NULL);
    for (size_t i = 0; i < json_array_size(tasks); i++)
        if (is_task(json_array_get(tasks, i)))
            return true;
    return false;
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

typedef struct {
    const SegmentFile *file;
    Segments *segments;
    const json_t *data;
    const char *recording;
    double rate; /* 0 until a region counts frames */
} Task;

static bool need_rate(Task *task, GError **error) {
    const SegmentFile *file = task->file;
    const char *name = task->recording;
    if (task->rate > 0)
        return true;
    if (json_object_get(task->data, "fps")) {
        task->rate = number_of(task->data, "fps");
        return (task->rate > 0 && isfinite(task->rate)) ||
               fail(error, ERROR_INPUT,
                    "%s: the \"fps\" of '%s' is no frame rate; correct or remove it", file->path,
                    name);
    }
    task->rate = segment_file_frame_rate(file, name);
    if (file->options.rate <= 0 && segment_file_recording(file, name))
        segment_file_warn(
            file,
            "there is no \"fps\" for '%s', so its own %g frames a second are taken; if the "
            "labelling config had another frameRate (24 by default), use `stepwise convert --rate`",
            name, task->rate);
    return task->rate > 0 ||
           fail(error, ERROR_USAGE,
                "%s counts frames, and gives no \"fps\" for '%s'; use `stepwise convert --rate` "
                "with the frameRate of the labelling config (24 if it names none)",
                file->path, name);
}

static bool add_labels(const Task *task, const json_t *labels, Segment row, GError **error) {
    for (size_t i = 0; i < MAX(1, json_array_size(labels)); i++) {
        const char *step = json_string_value(json_array_get(labels, i));
        row.step = step ? step : "";
        if (!segment_file_add(task->file, task->segments, row, error))
            return false;
    }
    return true;
}

/* Ranges of frames on a timeline, or seconds on a sound track or a time series. */
static bool read_region(Task *task, const json_t *value, double confidence, GError **error) {
    const json_t *ranges = json_object_get(value, "ranges");
    Segment row = {task->recording, number_of(value, "start"), number_of(value, "end"),
                   .confidence = confidence};
    if (!ranges)
        return add_labels(task, labels_of(value), row, error);
    if (!need_rate(task, error))
        return false;
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        double first = number_of(json_array_get(ranges, i), "start");
        double last = number_of(json_array_get(ranges, i), "end");
        if (!(first >= 0 && last >= first))
            return fail(error, ERROR_INPUT,
                        "%s: a range of '%s' goes from frame %g to %g; write it like {\"start\": "
                        "1, \"end\": 24}",
                        task->file->path, task->recording, first, last);
        row.start = fmax(first - 1, 0) / task->rate;
        row.end = last / task->rate;
        if (!add_labels(task, labels_of(value), row, error))
            return false;
    }
    return true;
}

/* Whether one annotation is later than another that stands before it in the file. */
static bool is_later(const json_t *attempt, const json_t *other) {
    int order = g_strcmp0(json_get_text(attempt, "created_at"), json_get_text(other, "created_at"));
    return order ? order > 0
                 : !(json_get_number(attempt, "annotation_id") <
                     json_get_number(other, "annotation_id"));
}

/* The newest that was not skipped. *count is how many were not. */
static const json_t *newest(const json_t *attempts, int *count) {
    const json_t *best = NULL;
    *count = 0;
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i);
        if (!json_is_object(attempt) || json_is_true(json_object_get(attempt, "was_cancelled")))
            continue;
        best = (*count)++ == 0 || is_later(attempt, best) ? attempt : best;
    }
    return best;
}

static void add_region(json_t *groups, const char *group, const json_t *region) {
    const json_t *value = json_object_get(region, "value");
    if (!is_timed(value ? value : region))
        return;
    if (!json_object_get(groups, group))
        json_object_set_new(groups, group, json_array());
    json_array_append(json_object_get(groups, group), (json_t *)region);
}

/* The regions with times, by the name of the tag that made them. JSON-MIN lists them under it. */
static json_t *groups_new(const json_t *attempt) {
    json_t *groups = json_object(), *member = NULL;
    const char *key = NULL;
    json_object_foreach((json_t *)attempt, key, member) {
        for (size_t i = 0; i < json_array_size(member); i++) {
            const char *tag = json_get_text(json_array_get(member, i), "from_name");
            add_region(groups, tag ? tag : key, json_array_get(member, i));
        }
    }
    return groups;
}

static bool read_groups(Task *task, json_t *groups, bool predicted, GError **error) {
    const char *tier = task->file->options.tier, *key = NULL;
    if (!tier && json_object_size(groups) > 1)
        segment_file_warn(task->file,
                          "'%s' has labels from several tags, such as '%s'; taking all, unless "
                          "`stepwise convert --tier NAME` names one",
                          task->recording, json_object_iter_key(json_object_iter(groups)));
    json_t *regions = NULL;
    json_object_foreach(groups, key, regions) {
        for (size_t i = 0; (!tier || g_str_equal(key, tier)) && i < json_array_size(regions); i++) {
            const json_t *region = json_array_get(regions, i),
                         *value = json_object_get(region, "value");
            if (!read_region(task, value ? value : region,
                             predicted ? json_get_number(region, "score") : NAN, error))
                return false;
        }
    }
    return true;
}

/* A task has a record in the full export, and one for each annotation in JSON-MIN. It gives a
 * person's labels, or else a model's. */
static bool read_task(const SegmentFile *file, const char *name, const json_t *records,
                      Segments *segments, GError **error) {
    const json_t *first = json_array_get(records, 0),
                 *predictions = json_object_get(first, "predictions");
    int count = 0, guesses = 0, before = segments->count;
    bool full = data_of(first) != first;
    const json_t *annotation =
        newest(full ? json_object_get(first, "annotations") : records, &count);
    g_autoptr(json_t) groups = groups_new(annotation ? annotation : newest(predictions, &guesses));
    Task task = {file, segments, data_of(first), name};
    if (!read_groups(&task, groups, !annotation, error))
        return false;
    if (count > 1)
        segment_file_warn(file, "'%s' has %d annotations; taking the newest", name, count);
    if (segments->count == before)
        segment_file_warn(
            file, "'%s' gives no segment, since %s", name,
            annotation || guesses ? "none of its labels has a start and an end in time"
            : json_array_size(predictions)
                ? "nobody annotated it, and the export has only the numbers of predictions"
                : "nobody annotated it");
    return true;
}

static bool has_labels(const json_t *record) {
    return data_of(record) == record
               ? is_task(record)
               : json_array_size(json_object_get(record, "annotations")) > 0 ||
                     json_is_object(json_array_get(json_object_get(record, "predictions"), 0));
}

static bool add_record(const SegmentFile *file, json_t *by_name, json_t *record, size_t number,
                       GError **error) {
    const json_t *data = data_of(record);
    const char *named = json_get_text(data, "recording"), *video = video_of(data);
    if (!named && !video)
        return fail(error, ERROR_INPUT,
                    "%s: task number %zu has no \"video\" or \"recording\" in its data; add one",
                    file->path, number);
    g_autofree char *name = named ? g_strdup(named) : video_name_new(file, video);
    json_t *records = json_object_get(by_name, name);
    const json_t *earlier = json_array_get(records, 0);
    if (!records || !has_labels(earlier))
        return json_object_set_new(by_name, name, json_pack("[O]", record)) == 0 ||
               fail(error, ERROR_INPUT, "%s: the name of task number %zu is no text; correct it",
                    file->path, number);
    if (data == record && json_equal(json_object_get(record, "id"), json_object_get(earlier, "id")))
        json_array_append(records, record);
    else if (has_labels(record))
        return fail(error, ERROR_INPUT,
                    "%s: task number %zu labels '%s' a second time; remove one, or give each a "
                    "\"recording\" in its data",
                    file->path, number, name);
    return true;
}

bool label_studio_read(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(json_t) tasks = tasks_new(file, error), by_name = json_object();
    if (!tasks)
        return false;
    for (size_t i = 0; i < json_array_size(tasks); i++)
        if (!add_record(file, by_name, json_array_get(tasks, i), i + 1, error))
            return false;
    int before = segments->count;
    const char *name = NULL;
    json_t *records = NULL;
    json_object_foreach(by_name, name, records) {
        if (!read_task(file, name, records, segments, error))
            return false;
    }
    return segments->count > before || json_array_size(tasks) == 0 ||
           fail(error, ERROR_INPUT,
                "%s has no labels with a start and an end; annotate with <TimelineLabels>, or with "
                "<Labels> on <Audio>",
                file->path);
}
