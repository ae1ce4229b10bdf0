#include "formats/segments/label_studio.h"

#include "base/files.h"

#define CONFIG_ENDING ".config.xml"
#define LOCAL_FILES "/data/local-files/?d="
/* What Label Studio counts in when its config names no rate. */
static const double DEFAULT_RATE = 24;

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
    .recognise = label_studio_recognise,
    .read = label_studio_read,
    .write = write_file,
    .write_steps = write_config,
};
