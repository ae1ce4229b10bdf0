#include "api/segment_source.h"
#include "base/files.h"
#include "base/repetitions.h"
#include "formats/graph_text.h"
#include "learn/task_graph.h"

static const Setting graph_settings[] = {
    {"output", SETTING_PATH, NULL, "FILE",
     "Where to write it (.txt, .json, .dot, .mmd); standard output if not given"},
    {"format", SETTING_TEXT, NULL, GRAPH_FORMATS, "In place of the output's extension"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, graph_settings);
    add_settings(tables, segment_source_settings);
}

static bool run(Call *call, GError **error) {
    const char *output = settings_text(call->settings, "output"),
               *format = settings_text(call->settings, "format");
    format = format ? format : output ? graph_format_of(output) : "text";
    if (!format)
        return fail(
            error, ERROR_USAGE,
            "%s: its name tells no format; end it in .txt, .json, .dot or .mmd, or give --format",
            output);
    g_auto(SegmentSource) source = {0};
    if (!segment_source_open(&source, call, call->first, NULL, error))
        return false;
    g_autoptr(TaskGraph) learned =
        source.procedure ? NULL : task_graph_from_segments(source.segments, error);
    const TaskGraph *graph = source.procedure ? source.procedure->graph : learned;
    if (!graph) {
        g_prefix_error(error, "%s: ", call->first);
        return false;
    }
    if (task_graph_size(graph) == 0)
        return fail(error, ERROR_INPUT,
                    "%s names no step; give labels with at least one row that is not " BACKGROUND,
                    call->first);
    call->json = task_graph_to_json(graph);
    json_object_set_new(call->json, "loop_counts", loop_counts_to_json(graph, source.segments));
    g_autofree char *text = graph_to_text(graph, format, error);
    if (!text || output)
        return text && file_write_text(output, text, error);
    call->document = g_steal_pointer(&text);
    return true;
}

const Command graph_command = {"graph", NEEDS_FIRST, list_settings, run};

StwStatus stw_graph(StwContext *context, const char *source, const StwOptions *options,
                    StwResult **result) {
    return command_run(&graph_command, (Call){.first = source}, context, options, result);
}
