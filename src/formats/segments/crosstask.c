/* CrossTask's annotations: TASK_VIDEO.csv, without a header, of step number,start,end. The steps
 * of each task are named in tasks_primary.txt, in blocks of id, title, address, count and names. */
#include "formats/segments/format.h"

#include "base/files.h"
#include "formats/csv.h"
#include "formats/csv_scan.h"
#include "formats/numbers.h"

#include <string.h>

#define TASKS "tasks_primary.txt"
/* The task of a recording whose name starts with none. */
#define NO_TASK "0"

enum { STEP, START, END };
static const CsvColumn columns[] = {{"step number"}, {"start"}, {"end"}, {0}};

enum { ID, TITLE, ADDRESS, COUNT, NAMES, BLOCK_LINES };

typedef struct {
    char *heading[COUNT];
    GPtrArray *steps;
} Task;

static void task_free(void *data) {
    Task *task = data;
    for (int i = 0; i < COUNT; i++)
        g_free(task->heading[i]);
    g_ptr_array_unref(task->steps);
    g_free(task);
}

static Task *tasks_add(GPtrArray *tasks, const char *id, const char *title, const char *address) {
    Task *task = g_new(Task, 1);
    *task = (Task){{g_strdup(id), g_strdup(title), g_strdup(address)},
                   g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(tasks, task);
    return task;
}

static bool take_names(const CsvRow *row, void *data, GError **error G_GNUC_UNUSED) {
    for (int i = 0; i < row->count; i++)
        g_ptr_array_add(data, g_strdup(csv_cell_text(row->cells[i])));
    return true;
}

/* Of Task. Without a path, there are none. */
static GPtrArray *tasks_read(const char *path, const char *encoding, GError **error) {
    g_autoptr(GPtrArray) tasks = g_ptr_array_new_with_free_func(task_free);
    g_autofree char *text = path ? file_read_text_as(path, encoding, error) : g_strdup("");
    if (!text)
        return NULL;
    char *rest = text, *block[BLOCK_LINES] = {0};
    int filled = 0, number = 1;
    for (char *line = next_line(&rest); line; line = next_line(&rest), number++) {
        if (!*g_strstrip(line) && filled == 0)
            continue;
        block[filled++] = line;
        if (filled < BLOCK_LINES)
            continue;
        Task *task = tasks_add(tasks, block[ID], block[TITLE], block[ADDRESS]);
        if (!csv_scan(block[NAMES], path, ',', take_names, task->steps, NULL) ||
            task->steps->len != g_ascii_strtoull(block[COUNT], NULL, 10))
            break;
        filled = 0;
    }
    if (filled == 0)
        return g_steal_pointer(&tasks);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s:%d: a task takes five lines: its id, title, address, number of steps, and "
                "that many names with commas between; correct this one",
                path, number);
    return NULL;
}

static char *task_id_new(const char *recording) {
    const char *slash = strrchr(recording, '/'), *name = slash ? slash + 1 : recording;
    size_t digits = strspn(name, "0123456789");
    return digits && name[digits] == '_' ? g_strndup(name, digits) : g_strdup(NO_TASK);
}

static Task *task_of(const GPtrArray *tasks, const char *recording) {
    g_autofree char *id = task_id_new(recording);
    for (guint i = 0; i < tasks->len; i++)
        if (g_str_equal(((Task *)tasks->pdata[i])->heading[ID], id))
            return tasks->pdata[i];
    return NULL;
}

/* The list in the nearest folder above the file; annotations may lie in subfolders. */
static char *tasks_path_new(const SegmentFile *file) {
    g_autofree char *path = g_strdup(file->path);
    for (const char *slash = strchr(file->name, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *inner = path;
        path = g_path_get_dirname(inner);
    }
    char *nearest = file_nearby_new(file->path, TASKS);
    return nearest ? nearest : file_nearby_new(path, TASKS);
}

/* From 1, or 0 for a cell that is none. */
static guint step_number(const char *cell) {
    double number = 0;
    bool whole =
        number_parse(cell, &number) && number >= 1 && number <= G_MAXINT && number == floor(number);
    return whole ? (guint)number : 0;
}

/* Three numbers, the first of them a step's; EgoProceL's third column is text. */
static bool recognise(const SegmentFile *file) {
    g_autoptr(GPtrArray) cells = csv_first_bare_row_new(file->path, file->options.text.encoding);
    double time = 0;
    return cells->len == 3 && step_number(cells->pdata[STEP]) &&
           seconds_parse(cells->pdata[START], &time) && seconds_parse(cells->pdata[END], &time);
}

/* CrossTask names its features after the video alone. */
static const char *recording_of(const SegmentFile *file, const char *id) {
    const char *slash = strrchr(file->name, '/'), *name = slash ? slash + 1 : file->name;
    bool prefixed = g_str_has_prefix(name, id) && name[strlen(id)] == '_';
    const char *video = prefixed ? name + strlen(id) + 1 : name;
    return !segment_file_recording(file, file->name) && segment_file_recording(file, video)
               ? video
               : file->name;
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autofree char *tasks_path = tasks_path_new(file), *id = task_id_new(file->name);
    g_autoptr(GPtrArray) tasks = tasks_read(tasks_path, file->options.text.encoding, error);
    g_autoptr(CsvFile) csv =
        tasks ? csv_file_read_bare(file->path, columns, file->options.text.encoding, error) : NULL;
    if (!csv)
        return false;
    const Task *task = task_of(tasks, file->name);
    if (!task && g_str_equal(id, NO_TASK) && csv_rows(csv) > 0)
        return fail(
            error, ERROR_INPUT,
            "%s has no header, and nothing names its steps; start it with "
            "recording,start,end,step, or for CrossTask name it TASK_VIDEO.csv and put " TASKS
            " beside it",
            file->path);
    for (int i = 0; i < csv_rows(csv); i++) {
        const char *cell = csv_text(csv, i, STEP);
        guint number = step_number(cell);
        if (number == 0 || (task && number > task->steps->len))
            return fail(error, ERROR_INPUT,
                        "%s:%d: '%s' is not the number of a step of task %s; they count from 1",
                        file->path, csv_line(csv, i), cell, id);
        g_autofree char *unnamed = g_strdup_printf("%s-%u", id, number);
        Segment row = {.recording = recording_of(file, id),
                       .step = task ? task->steps->pdata[number - 1] : unnamed,
                       .confidence = NAN,
                       .line = csv_line(csv, i)};
        if (!csv_seconds(csv, i, START, &row.start, error) ||
            !csv_seconds(csv, i, END, &row.end, error) ||
            !segment_file_add(file, segments, row, error))
            return false;
    }
    return true;
}

static bool find_step(const Task *task, const char *step, guint *index) {
    return task && g_ptr_array_find_with_equal_func(task->steps, step, g_str_equal, index);
}

/* The numbers come from the list that write_tasks has just saved. A file that is named apart from
 * its recording takes the task of its own name, as it will when it is read. */
static bool write_file(const SegmentFile *file, const char *recording G_GNUC_UNUSED,
                       SegmentRun rows, GString *out, GError **error) {
    if (!file->path)
        return fail(
            error, ERROR_USAGE,
            "the CrossTask format has its step names in a file apart; name a folder with -o");
    g_autofree char *tasks_path = tasks_path_new(file);
    g_autoptr(GPtrArray) tasks = tasks_read(tasks_path, NULL, error);
    if (!tasks)
        return false;
    const Task *task = task_of(tasks, file->name);
    for (int i = 0; i < rows.count; i++) {
        guint index = 0;
        if (!find_step(task, rows.rows[i].step, &index))
            return fail(error, ERROR_INPUT,
                        "the " TASKS " nearest to %s lacks '%s'; write to an empty folder",
                        file->path, rows.rows[i].step);
        g_string_append_printf(out, "%u", index + 1);
        append_decimal(g_string_append_c(out, ','), rows.rows[i].start);
        append_decimal(g_string_append_c(out, ','), rows.rows[i].end);
        g_string_append_c(out, '\n');
    }
    return true;
}

/* Steps that are listed already keep their numbers, since other files in the folder use them. */
static bool write_tasks(const SegmentFile *file, const char *folder, const Segments *segments,
                        GError **error) {
    g_autofree char *path = g_build_filename(folder, TASKS, NULL),
                    *nearby = file_nearby_new(path, TASKS);
    g_autoptr(GPtrArray) tasks = tasks_read(nearby, NULL, error);
    if (!tasks)
        return false;
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        const char *name = file->name ? file->name : run.rows->recording;
        g_autofree char *id = task_id_new(name);
        Task *task = task_of(tasks, name);
        task = task ? task : tasks_add(tasks, id, "untitled", "-");
        for (int i = 0; i < run.count; i++)
            if (!find_step(task, run.rows[i].step, NULL))
                g_ptr_array_add(task->steps, g_strdup(run.rows[i].step));
    }
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < tasks->len; i++) {
        const Task *task = tasks->pdata[i];
        g_string_append_printf(out, "%s\n%s\n%s\n%u\n", task->heading[ID], task->heading[TITLE],
                               task->heading[ADDRESS], task->steps->len);
        for (guint j = 0; j < task->steps->len; j++)
            csv_append_text(g_string_append(out, j ? "," : ""), task->steps->pdata[j]);
        g_string_append(out, "\n\n");
    }
    return file_write_text(path, out->str, error);
}

const SegmentFormat crosstask_format = {
    .name = "crosstask",
    .extension = ".csv",
    .one_recording = true,
    .recognise = recognise,
    .read = read_file,
    .write = write_file,
    .write_steps = write_tasks,
};
