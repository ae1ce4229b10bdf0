/* All that the page is told. page/state.js has its types. */
#include "editor/shared.h"

#include "editor/conflicts.h"
#include "editor/media.h"
#include "review/questions.h"

enum { TIME_DECIMALS = 3, SHARE_DECIMALS = 3 };

static int by_id(const void *left, const void *right) {
    return (*(Step *const *)left)->id - (*(Step *const *)right)->id;
}

/* By id, because learning may change the usual order, and a step must keep its key. Fills in each
 * name's index. */
static json_t *steps_new(const TaskGraph *graph, const json_t *described, json_t *indexes) {
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (int i = 0; i < task_graph_size(graph); i++)
        g_ptr_array_add(order, task_graph_step(graph, i));
    g_ptr_array_sort(order, by_id);
    json_t *steps = json_array();
    json_object_set_new(indexes, BACKGROUND, json_integer(ROW_BACKGROUND));
    for (guint i = 0; i < order->len; i++) {
        const Step *step = order->pdata[i];
        json_array_append(steps, json_array_get(described, step - task_graph_step(graph, 0)));
        json_object_set_new(indexes, step->name, json_integer(i));
    }
    return steps;
}

static json_t *time_new(double time) {
    return json_rounded(time, TIME_DECIMALS);
}

static json_t *recording_json_new(const Procedure *procedure, const Recording *recording,
                                  SegmentRun segments, SegmentRun marks, const json_t *indexes) {
    json_t *rows = json_array(), *pins = json_array();
    for (int i = 0; i < segments.count; i++) {
        const Segment *row = &segments.rows[i];
        json_array_append_new(rows, json_pack("{so so sO so}", "start", time_new(row->start), "end",
                                              time_new(row->end), "step",
                                              json_object_get(indexes, row->step), "confidence",
                                              json_rounded(row->confidence, SHARE_DECIMALS)));
    }
    for (int i = 0; i < marks.count; i++)
        json_array_append_new(pins,
                              json_pack("{so sO}", "time", time_new(marks.rows[i].start), "step",
                                        json_object_get(indexes, marks.rows[i].step)));
    g_autofree char *word = word_digest_new(procedure->graph, segments, marks);
    g_auto(Playable) video = playable_of(procedure, recording);
    return json_pack("{ss so so sf ss? so ss so so}", "name", recording->name, "start",
                     time_new(recording->start), "end", time_new(recording->end), "frame_rate",
                     recording->frame_rate > 0 ? recording->frame_rate : recording->rate, "video",
                     video.kind, "offset", time_new(video.offset), "word", word, "segments", rows,
                     "marks", pins);
}

static json_t *recordings_json_new(const Procedure *procedure, const json_t *indexes) {
    g_autoptr(GHashTable) segments = segments_index_new(procedure->segments);
    g_autoptr(GHashTable) marks = segments_index_new(procedure->marks);
    json_t *list = json_array();
    for (int i = 0; i < (int)procedure->recordings->len; i++) {
        const Recording *recording = recordings_at(procedure->recordings, i);
        json_array_append_new(list, recording_json_new(procedure, recording,
                                                       segments_indexed(segments, recording->name),
                                                       segments_indexed(marks, recording->name),
                                                       indexes));
    }
    return list;
}

static json_t *problem_new(const Editor *editor) {
    g_autofree char *text =
        editor->unreadable
            ? g_strconcat("Nothing can be saved until this is mended: ", editor->unreadable, NULL)
        : editor->unlearnable
            ? g_strconcat("Your changes are saved, but learning failed: ", editor->unlearnable,
                          NULL)
            : NULL;
    return json_text(text);
}

json_t *editor_state_new(const Editor *editor) {
    const Procedure *procedure = editor->procedure;
    g_autofree char *folder = g_canonicalize_filename(editor->folder, NULL);
    g_autofree char *title = g_path_get_basename(folder);
    g_autoptr(json_t) graph = task_graph_to_json(procedure->graph), indexes = json_object();
    json_t *steps = steps_new(procedure->graph, json_object_get(graph, "steps"), indexes);
    return json_pack(
        "{sI so so sO so sO so sb si ss? ss? so sO}", "revision", (json_int_t)editor->revision,
        "title", json_text(title), "steps", steps, "edges", json_object_get(graph, "edges"),
        "recordings", recordings_json_new(procedure, indexes), "questions", editor->questions,
        "expected", json_rounded(expected_share_right(procedure->segments), SHARE_DECIMALS),
        "learning", editor_is_learning(editor), "learned", editor->learned, "undo",
        history_label(&editor->history.undo), "redo", history_label(&editor->history.redo),
        "problem", problem_new(editor), "conflicts", editor->conflicts);
}
