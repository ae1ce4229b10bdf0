#include "demo/demo.h"

#include "base/files.h"
#include "demo/scene.h"
#include "formats/segment_files.h"
#include "media/mp4_writer.h"

#include <unistd.h>

#define NOTE_FILE "SYNTHETIC.txt"
static const char NOTE[] = "`stepwise demo` drew everything in this folder. Nothing was filmed.\n";

/* What the folder holds, by its name in the result. */
static const struct {
    const char *key, *file;
} CONTENTS[] = {
    {"recordings", "recordings"},     {"labels", "labels.csv"}, {"new", "new"},
    {"new_labels", "new-labels.csv"}, {"start", "start.jpg"},   {"goal", "goal.jpg"},
};

/* The first also gives the start and the goal, and only the task with a loop has the last. */
static const struct {
    const char *name;
    DemoFault fault;
} HELD_OUT[] = {{"correct", FAULT_NONE},
                {"misplaced", FAULT_MISPLACED},
                {"skipped", FAULT_SKIPPED},
                {"miscounted", FAULT_MISCOUNTED}};

typedef struct {
    const char *folder;
    DemoOptions options;
    Job *job;
} Demo;

typedef struct {
    char name[32];
    const char *subfolder;
    Script script;
    Look look;
} Take;

static int held_out(const Demo *demo) {
    return (int)G_N_ELEMENTS(HELD_OUT) - !demo->options.loop;
}

/* The held-out takes come first, so that none depends on the number of recordings. */
static Take take_at(const Demo *demo, int index) {
    Random random = random_seeded(demo->options.seed, index);
    Take take = {.look = demo_look(index, &random)};
    if (index < held_out(demo)) {
        take.subfolder = "new";
        g_strlcpy(take.name, HELD_OUT[index].name, sizeof take.name);
        take.script = demo_script(0, HELD_OUT[index].fault, demo->options.loop, &random);
    } else {
        take.subfolder = "recordings";
        g_snprintf(take.name, sizeof take.name, "take-%02d", index - held_out(demo) + 1);
        take.script = demo_script(index - held_out(demo), FAULT_NONE, demo->options.loop, &random);
    }
    return take;
}

static char *take_path_new(const Demo *demo, const Take *take) {
    return g_strdup_printf("%s/%s/%s.mp4", demo->folder, take->subfolder, take->name);
}

static int frames_in(const Demo *demo, const Take *take) {
    return (int)ceil(take->script.length * demo->options.fps);
}

static bool render_take(int index, void *data, GError **error) {
    const Demo *demo = data;
    DemoOptions options = demo->options;
    Take take = take_at(demo, index);
    g_auto(Picture) bench = {0};
    g_auto(Picture) frame = {0};
    if (!picture_alloc(&bench, options.width, options.height, error) ||
        !picture_alloc(&frame, options.width, options.height, error))
        return false;
    g_autofree char *path = take_path_new(demo, &take);
    Mp4Options format = {options.width, options.height, options.fps, MP4_GOOD};
    g_autoptr(Mp4Writer) writer = mp4_writer_new(path, format, error);
    if (!writer)
        return false;
    scene_draw_bench(bench, &take.look);
    for (int i = 0; i < frames_in(demo, &take); i++) {
        canvas_paste(frame, bench, 0, 0);
        scene_draw_work(frame, &take.look, &take.script, (i + 0.5) / options.fps);
        if (!job_progress(demo->job, NULL, 0, 0, error) ||
            !mp4_writer_add(writer, frame, i / options.fps, (i + 1) / options.fps, error))
            return false;
    }
    return mp4_writer_finish(writer, error);
}

/* Idle time gets rows too, since to `learn` a gap in labels is unknown. */
static bool add_labels(Segments *labels, const Demo *demo, Take take, GError **error) {
    Segment idle = {take.name, 0, 0, BACKGROUND, NAN};
    for (int i = 0; i < take.script.count; i++) {
        Action action = take.script.actions[i];
        Segment work = {take.name, action.start, action.end, demo_step_name(action.step), NAN};
        idle.end = action.start;
        if ((idle.end > idle.start && !segments_add(labels, idle, error)) ||
            !segments_add(labels, work, error))
            return false;
        idle.start = action.end;
    }
    idle.end = frames_in(demo, &take) / demo->options.fps;
    return segments_add(labels, idle, error);
}

static bool write_labels(const Demo *demo, int first, int count, const char *path, GError **error) {
    g_autoptr(Segments) labels = segments_new();
    for (int index = first; index < first + count; index++)
        if (!add_labels(labels, demo, take_at(demo, index), error))
            return false;
    return segments_write(labels, path, (SegmentFileOptions){0}, error);
}

/* A picture of a take, a share of the way through one of its actions. */
static bool write_still(const Demo *demo, const Take *take, Action action, double share,
                        const char *path, GError **error) {
    g_auto(Picture) still = {0};
    if (!picture_alloc(&still, demo->options.width, demo->options.height, error))
        return false;
    scene_draw_bench(still, &take->look);
    scene_draw_work(still, &take->look, &take->script,
                    action.start + share * (action.end - action.start));
    return picture_write(still, path, error);
}

static bool write_stills(const Demo *demo, const char *start, const char *goal, GError **error) {
    Take take = take_at(demo, 0);
    const Script *script = &take.script;
    return write_still(demo, &take, script->actions[0], 0.1, start, error) &&
           write_still(demo, &take, script->actions[script->count - 1], 0.92, goal, error);
}

/* The note marks a folder as ours. */
static bool claim_folder(const char *folder, GError **error) {
    g_autofree char *note = g_build_filename(folder, NOTE_FILE, NULL);
    if (g_file_test(note, G_FILE_TEST_EXISTS))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(CONTENTS); i++) {
        g_autofree char *path = g_build_filename(folder, CONTENTS[i].file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return fail(error, ERROR_USAGE,
                        "%s is there already, and is not from a demo; name a new folder", path);
    }
    return file_write_text(note, NOTE, error);
}

/* An earlier, larger demo would leave takes that have no labels. */
static void remove_takes_from(const Demo *demo, int index) {
    for (;; index++) {
        Take take = take_at(demo, index);
        g_autofree char *path = take_path_new(demo, &take);
        if (unlink(path) != 0)
            return;
    }
}

json_t *demo_write(const char *folder, DemoOptions options, Job *job, GError **error) {
    if (!g_utf8_validate(folder, -1, NULL)) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "%s is not UTF-8 text; name another folder",
                    folder);
        return NULL;
    }
    g_autoptr(json_t) paths = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(CONTENTS); i++) {
        g_autofree char *path = g_build_filename(folder, CONTENTS[i].file, NULL);
        json_object_set_new(paths, CONTENTS[i].key, json_string(path));
    }
    Demo demo = {folder, options, job};
    int takes = held_out(&demo) + options.recordings;
    if (!claim_folder(folder, error) ||
        !job_parallel(job, "Rendering", takes, render_take, &demo, error) ||
        !write_labels(&demo, 0, held_out(&demo), json_get_text(paths, "new_labels"), error) ||
        !write_labels(&demo, held_out(&demo), options.recordings, json_get_text(paths, "labels"),
                      error) ||
        !write_stills(&demo, json_get_text(paths, "start"), json_get_text(paths, "goal"), error))
        return NULL;
    remove_takes_from(&demo, takes);
    if (!options.loop) {
        g_autofree char *miscounted = g_build_filename(folder, "new", "miscounted.mp4", NULL);
        unlink(miscounted);
    }
    return g_steal_pointer(&paths);
}
