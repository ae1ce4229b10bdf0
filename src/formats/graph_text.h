/* A task graph as text for people, for Graphviz and for Mermaid, and as JSON. */
#pragma once

#include "base/graph.h"

#define GRAPH_FORMATS "text|json|dot|mermaid"

/* The format that a file's extension stands for, or NULL. */
const char *graph_format_of(const char *path);

/* format is one of GRAPH_FORMATS. */
char *graph_to_text(const TaskGraph *graph, const char *format, GError **error);
