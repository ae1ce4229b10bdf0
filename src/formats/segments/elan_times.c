#include "formats/segments/elan_times.h"

#include "formats/numbers.h"

#include <math.h>

/* Tiers may stand in any order, so each pass settles at least one more generation of them. */
enum { DEEPEST_TIER = 8 };

static const xmlNode *element(const xmlNode *node, const char *name) {
    while (node && !(node->type == XML_ELEMENT_NODE && g_str_equal(node->name, name)))
        node = node->next;
    return node;
}

const xmlNode *xml_child(const xmlNode *parent, const char *name) {
    return parent ? element(parent->children, name) : NULL;
}

const xmlNode *xml_sibling(const xmlNode *node) {
    return element(node->next, (const char *)node->name);
}

/* Without a DTD, a value is one text node. */
const char *xml_attribute(const xmlNode *node, const char *name) {
    const xmlAttr *found = node ? xmlHasProp(node, (const xmlChar *)name) : NULL;
    return found && found->children && found->children->content
               ? (const char *)found->children->content
               : "";
}

const xmlNode *elan_annotation(const xmlNode *wrapper) {
    const xmlNode *timed = xml_child(wrapper, "ALIGNABLE_ANNOTATION");
    return timed ? timed : xml_child(wrapper, "REF_ANNOTATION");
}

typedef struct {
    GHashTable *slots; /* the times that are known, by id */
    GHashTable *spans; /* by node */
    GHashTable *by_id; /* the same spans */
} Times;

static double slot_time(const Times *times, const xmlNode *annotation, const char *reference) {
    const double *time = g_hash_table_lookup(times->slots, xml_attribute(annotation, reference));
    return time ? *time : NAN;
}

static void put_slot(const Times *times, const char *id, double time) {
    g_hash_table_insert(times->slots, (char *)id, g_memdup2(&time, sizeof time));
}

static void put_span(const Times *times, const xmlNode *annotation, ElanSpan span) {
    ElanSpan *kept = g_hash_table_lookup(times->spans, annotation);
    if (!kept)
        g_hash_table_insert(times->spans, (xmlNode *)annotation, kept = g_new(ElanSpan, 1));
    *kept = span;
    g_hash_table_insert(times->by_id, (char *)xml_attribute(annotation, "ANNOTATION_ID"), kept);
}

/* Annotations by one of their attributes. */
static GHashTable *index_new(const GPtrArray *annotations, const char *attribute) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < annotations->len; i++)
        if (*xml_attribute(annotations->pdata[i], attribute))
            g_hash_table_insert(index, (char *)xml_attribute(annotations->pdata[i], attribute),
                                annotations->pdata[i]);
    return index;
}

/* Takes an annotation out of the index, so that a chain which forms a ring ends. */
static const xmlNode *take(GHashTable *index, const char *key) {
    const xmlNode *found = g_hash_table_lookup(index, key);
    g_hash_table_remove(index, key);
    return found;
}

static void settle_aligned(const Times *times, const GPtrArray *annotations) {
    g_autoptr(GHashTable) by_start = index_new(annotations, "TIME_SLOT_REF1");
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (guint i = 0; i < annotations->len; i++) {
        const xmlNode *last = annotations->pdata[i];
        double start = slot_time(times, last, "TIME_SLOT_REF1");
        g_ptr_array_set_size(chain, 0);
        while (last && !isnan(start) && isnan(slot_time(times, last, "TIME_SLOT_REF2"))) {
            g_ptr_array_add(chain, (char *)xml_attribute(last, "TIME_SLOT_REF2"));
            last = take(by_start, xml_attribute(last, "TIME_SLOT_REF2"));
        }
        double share = (slot_time(times, last, "TIME_SLOT_REF2") - start) / (chain->len + 1);
        for (guint j = 0; j < chain->len && !isnan(share); j++)
            put_slot(times, chain->pdata[j], start + share * (j + 1));
    }
    for (guint i = 0; i < annotations->len; i++)
        put_span(times, annotations->pdata[i],
                 (ElanSpan){slot_time(times, annotations->pdata[i], "TIME_SLOT_REF1"),
                            slot_time(times, annotations->pdata[i], "TIME_SLOT_REF2")});
}

static void settle_references(const Times *times, const GPtrArray *annotations) {
    g_autoptr(GHashTable) by_previous = index_new(annotations, "PREVIOUS_ANNOTATION");
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (guint i = 0; i < annotations->len; i++) {
        const xmlNode *first = annotations->pdata[i];
        const ElanSpan *parent =
            g_hash_table_lookup(times->by_id, xml_attribute(first, "ANNOTATION_REF"));
        if (!parent || *xml_attribute(first, "PREVIOUS_ANNOTATION"))
            continue;
        g_ptr_array_set_size(chain, 0);
        for (const xmlNode *at = first; at;
             at = take(by_previous, xml_attribute(at, "ANNOTATION_ID")))
            g_ptr_array_add(chain, (xmlNode *)at);
        double start = parent->start, share = (parent->end - start) / chain->len;
        for (guint j = 0; j < chain->len; j++)
            put_span(times, chain->pdata[j],
                     (ElanSpan){start + share * j, start + share * (j + 1)});
    }
}

static void settle_tier(const Times *times, const xmlNode *tier) {
    g_autoptr(GPtrArray) aligned = g_ptr_array_new(), references = g_ptr_array_new();
    for (const xmlNode *node = xml_child(tier, "ANNOTATION"); node; node = xml_sibling(node))
        if (elan_annotation(node))
            g_ptr_array_add(xml_child(node, "ALIGNABLE_ANNOTATION") ? aligned : references,
                            (xmlNode *)elan_annotation(node));
    settle_aligned(times, aligned);
    settle_references(times, references);
}

GHashTable *elan_spans_new(const xmlNode *root) {
    g_autoptr(GHashTable) slots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    Times times = {slots, g_hash_table_new_full(NULL, NULL, NULL, g_free), by_id};
    double time = 0;
    for (const xmlNode *slot = xml_child(xml_child(root, "TIME_ORDER"), "TIME_SLOT"); slot;
         slot = xml_sibling(slot))
        if (number_parse(xml_attribute(slot, "TIME_VALUE"), &time) && isfinite(time))
            put_slot(&times, xml_attribute(slot, "TIME_SLOT_ID"), time);
    for (int pass = 0; pass < DEEPEST_TIER; pass++)
        for (const xmlNode *tier = xml_child(root, "TIER"); tier; tier = xml_sibling(tier))
            if (pass == 0 || *xml_attribute(tier, "PARENT_REF"))
                settle_tier(&times, tier);
    return times.spans;
}
