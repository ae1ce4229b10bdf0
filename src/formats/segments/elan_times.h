/* When each annotation of an ELAN file is, also on tiers that depend on others. */
#pragma once

#include "base/error.h"

#include <libxml/tree.h>

/* The first child element of that name, and the next element like a node; or NULL. */
const xmlNode *xml_child(const xmlNode *parent, const char *name);
const xmlNode *xml_sibling(const xmlNode *node);
/* "" when there is none. */
const char *xml_attribute(const xmlNode *node, const char *name);

/* What an ANNOTATION element holds: one with times of its own, or a reference. */
const xmlNode *elan_annotation(const xmlNode *wrapper);

typedef struct {
    double start, end; /* milliseconds; NAN where nothing says */
} ElanSpan;

/* ElanSpan by annotation node. A reference takes its parent's time, and annotations that subdivide
 * one without times of their own share it evenly. */
GHashTable *elan_spans_new(const xmlNode *root);
