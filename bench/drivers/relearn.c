/* bench_relearn PROCEDURE LABELS SETTINGS...
 * Learns steps again from the reduced features that a procedure holds, once for each JSON object
 * of settings, and prints the list of their mIoUs. It scores as `learn` and `eval steps` would, but
 * reads, reduces and draws nothing in between. */
#include "base/labelling.h"
#include "eval/steps.h"
#include "formats/segment_files.h"
#include "learn/learn.h"
#include "procedure/procedure.h"

#include <stdio.h>

static json_t *score(const GPtrArray *recordings, const Learned *learned, const Segments *truth,
                     GError **error) {
    g_autoptr(TaskGraph) graph = task_graph_new();
    for (int state = 0; state < learned->states; state++) {
        g_autofree char *name = g_strdup_printf("%d", state);
        task_graph_add_step(graph, name);
    }
    g_autoptr(Segments) found = segments_new();
    for (int i = 0; i < learned->count; i++)
        if (!labelling_to_segments(&learned->labellings[i], recordings_at(recordings, i), graph,
                                   found, error))
            return NULL;
    segments_sort(found);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(RunPair));
    for (SegmentRun run = {0}; segments_next_run(truth, &run);) {
        RunPair pair = {segments_of(found, run.rows->recording), run};
        g_array_append_val(pairs, pair);
    }
    return steps_score_task((const RunPair *)pairs->data, (int)pairs->len, false, error);
}

static json_t *relearn(const GPtrArray *recordings, const Segments *truth, const char *text,
                       GError **error) {
    g_autoptr(json_t) given = json_loads(text, 0, NULL);
    g_autoptr(Settings) settings = learn_settings_from_json(given, error);
    g_autoptr(Tensors) model = tensors_new();
    g_auto(Learned) learned = {0};
    Job job = {0};
    if (!settings || !settings_check_names(settings, error) ||
        !learn_steps(recordings, (Knowledge){0}, settings, &job, model, &learned, error))
        return NULL;
    return score(recordings, &learned, truth, error);
}

static bool run(char **arguments, GError **error) {
    g_autoptr(Procedure) procedure = procedure_open(arguments[1], PROCEDURE_READ, error);
    g_autoptr(Segments) truth =
        procedure ? segments_read(arguments[2], (SegmentFileOptions){0}, error) : NULL;
    if (!truth)
        return false;
    g_autoptr(json_t) mious = json_array();
    for (char **text = arguments + 3; *text; text++) {
        g_autoptr(json_t) scores = relearn(procedure->recordings, truth, *text, error);
        if (!scores)
            return false;
        json_array_append(mious, json_object_get(scores, "miou"));
    }
    return json_dumpf(mious, stdout, 0) == 0;
}

int main(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    if (count > 3 && run(arguments, &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "see the usage in bench/drivers/relearn.c");
    return 2;
}
