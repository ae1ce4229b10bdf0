#include "formats/graph_text.h"

#include "base/files.h"
#include "base/loops.h"
#include "formats/text.h"

#include <string.h>

static const char *marks_of(const Step *step) {
    return step->optional  ? (step->repeats ? "(optional, repeats)" : "(optional)")
           : step->repeats ? "(repeats)"
                           : NULL;
}

/* A name on one line, with nothing in it that a terminal would obey. */
static void append_plain(GString *out, const char *name) {
    for (; *name; name++)
        g_string_append_c(out, g_ascii_iscntrl(*name) ? ' ' : *name);
}

/* "3, 5-8" for the steps that are set, counted from 1; nothing at all when none is. */
static void append_numbers(GString *out, const char *title, const bool *set, int size) {
    bool any = false;
    for (int i = 0; i < size; i++) {
        if (!set[i])
            continue;
        int first = i;
        while (i + 1 < size && set[i + 1] && (i > first || (i + 2 < size && set[i + 2])))
            i++;
        g_string_append_printf(out, "%s%d", any ? ", " : title, first + 1);
        if (i > first)
            g_string_append_printf(out, "-%d", i + 1);
        any = true;
    }
    g_string_append(out, any ? "\n" : "");
}

static void append_loop(GString *out, const TaskGraph *graph, const Loop *loop) {
    g_autofree char *counts = loop_counts_text_new(loop);
    g_string_append_printf(out, "Loop, %s: ", counts);
    for (int place = 0; place < loop_size(loop); place++) {
        g_string_append_printf(out, "%s%d. ", place ? ", " : "", loop_step(loop, place) + 1);
        append_plain(out, task_graph_step(graph, loop_step(loop, place))->name);
    }
    g_string_append_c(out, '\n');
}

/* Each loop is an arrow from its last step back to its first. */
static void append_returns(GString *out, const TaskGraph *graph, bool mermaid) {
    for (int i = 0; i < task_graph_loops(graph); i++) {
        const Loop *loop = task_graph_loop(graph, i);
        int first = task_graph_step(graph, loop_step(loop, 0))->id;
        int last = task_graph_step(graph, loop_step(loop, loop_size(loop) - 1))->id;
        g_autofree char *counts = loop_counts_text_new(loop);
        if (mermaid)
            g_string_append_printf(out, "  s%d -. \"%s\" .-> s%d\n", last, counts, first);
        else
            g_string_append_printf(
                out, "  s%d -> s%d [label=\" %s\", style=dashed, constraint=false];\n", last, first,
                counts);
    }
}

static bool write_text(const TaskGraph *graph, GString *out, GError **error) {
    int size = task_graph_size(graph);
    g_autofree bool *before = task_graph_closure_new(graph, error),
                    *unordered = g_new0(bool, size + 1);
    if (!before)
        return false;
    for (int i = 0; i < size; i++) {
        const Step *step = task_graph_step(graph, i);
        g_string_append_printf(out, "%3d. ", i + 1);
        append_plain(out, step->name);
        g_string_append_printf(out, "%s%s\n", marks_of(step) ? " " : "",
                               marks_of(step) ? marks_of(step) : "");
        for (guint e = 0; e < graph->edges->len; e++) {
            Edge edge = g_array_index(graph->edges, Edge, e);
            if (edge.after != i)
                continue;
            g_string_append_printf(out, "       after %d. ", edge.before + 1);
            append_plain(out, task_graph_step(graph, edge.before)->name);
            g_string_append_c(out, '\n');
        }
        for (int j = 0; j < size; j++)
            unordered[j] = j != i && !before[i * size + j] && !before[j * size + i];
        append_numbers(out, "       may swap with ", unordered, size);
    }
    for (int i = 0; i < task_graph_loops(graph); i++)
        append_loop(g_string_append(out, i ? "" : "\n"), graph, task_graph_loop(graph, i));
    return true;
}

static bool write_json(const TaskGraph *graph, GString *out, GError **error) {
    g_autoptr(json_t) value = task_graph_to_json(graph);
    return append_json(out, value, error);
}

static bool write_dot(const TaskGraph *graph, GString *out, GError **error G_GNUC_UNUSED) {
    g_string_append(out, "digraph task {\n  node [shape=box, style=rounded];\n");
    for (int i = 0; i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        g_string_append_printf(out, "  s%d [label=\"", step->id);
        for (const char *at = step->name; *at; at++) {
            g_string_append(out, *at == '"' || *at == '\\' ? "\\" : "");
            g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
            g_string_append(out, *at == '&' ? "amp;" : "");
        }
        if (marks_of(step))
            g_string_append_printf(out, "\\n%s", marks_of(step));
        g_string_append_printf(out, "\"%s];\n", step->optional ? ", style=\"rounded,dashed\"" : "");
    }
    for (guint e = 0; e < graph->edges->len; e++) {
        Edge edge = g_array_index(graph->edges, Edge, e);
        g_string_append_printf(out, "  s%d -> s%d;\n", task_graph_step(graph, edge.before)->id,
                               task_graph_step(graph, edge.after)->id);
    }
    append_returns(out, graph, false);
    g_string_append(out, "}\n");
    return true;
}

/* Mermaid reads HTML, Markdown and its own commands in a label, so most signs go by number. */
static bool write_mermaid(const TaskGraph *graph, GString *out, GError **error G_GNUC_UNUSED) {
    g_string_append(out, "flowchart TD\n");
    for (int i = 0; i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        g_string_append_printf(out, "  s%d[\"", step->id);
        for (const char *at = step->name; *at; at++) {
            if (g_ascii_ispunct(*at) && !strchr("-,./()'", *at))
                g_string_append_printf(out, "#%d;", *at);
            else
                g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
        }
        g_string_append_printf(out, "%s%s\"]\n", marks_of(step) ? "<br>" : "",
                               marks_of(step) ? marks_of(step) : "");
        if (step->optional)
            g_string_append_printf(out, "  style s%d stroke-dasharray: 4\n", step->id);
    }
    for (guint e = 0; e < graph->edges->len; e++) {
        Edge edge = g_array_index(graph->edges, Edge, e);
        g_string_append_printf(out, "  s%d --> s%d\n", task_graph_step(graph, edge.before)->id,
                               task_graph_step(graph, edge.after)->id);
    }
    append_returns(out, graph, true);
    return true;
}

static const struct {
    const char *name;
    const char *extension, *other_extension;
    bool (*write)(const TaskGraph *graph, GString *out, GError **error);
} formats[] = {
    {"text", ".txt", ".text", write_text},
    {"json", ".json", ".json", write_json},
    {"dot", ".dot", ".gv", write_dot},
    {"mermaid", ".mmd", ".mermaid", write_mermaid},
};

const char *graph_format_of(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (path_has_extension(path, formats[i].extension) ||
            path_has_extension(path, formats[i].other_extension))
            return formats[i].name;
    return NULL;
}

char *graph_to_text(const TaskGraph *graph, const char *format, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!g_str_equal(formats[i].name, format))
            continue;
        GString *out = g_string_new(NULL);
        bool written = formats[i].write(graph, out, error);
        return g_string_free(out, !written);
    }
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                "'%s' is no format of graphs; choose from " GRAPH_FORMATS, format);
    return NULL;
}
