/* ELAN's annotation format, EAF 3.0: time slots in milliseconds, and tiers of annotations. */
#include "formats/segments/format.h"

#include "base/files.h"
#include "base/limits.h"
#include "formats/numbers.h"

#include <libxml/parser.h>
#include <string.h>

/* Annotations on one tier must not overlap, so overlapping rows go on to "steps-2" and further. */
#define TIER "steps"
#define NAME_PROPERTY "stepwise-recording"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

/* The first element of that name, from node on. */
static const xmlNode *element(const xmlNode *node, const char *name) {
    while (node && !(node->type == XML_ELEMENT_NODE && g_str_equal(node->name, name)))
        node = node->next;
    return node;
}

static const xmlNode *child(const xmlNode *parent, const char *name) {
    return parent ? element(parent->children, name) : NULL;
}

static const xmlNode *sibling(const xmlNode *node) {
    return element(node->next, (const char *)node->name);
}

/* "" when there is none. Without a DTD, a value is one text node. */
static const char *attribute(const xmlNode *node, const char *name) {
    const xmlAttr *found = node ? xmlHasProp(node, (const xmlChar *)name) : NULL;
    return found && found->children && found->children->content
               ? (const char *)found->children->content
               : "";
}

static char *content_new(const xmlNode *node) {
    xmlChar *content = node ? xmlNodeGetContent(node) : NULL;
    char *text = g_strdup(content ? (const char *)content : "");
    xmlFree(content);
    return g_strstrip(text);
}

static xmlDoc *parse_new(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    xmlInitParser();
    g_autoptr(xmlParserCtxt) context = xmlNewParserCtxt();
    int flags = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC |
                XML_PARSE_BIG_LINES;
    g_autoptr(xmlDoc) document =
        xmlCtxtReadMemory(context, text, (int)strlen(text), NULL, "UTF-8", flags);
    if (document && !document->intSubset && element(document->children, "ANNOTATION_DOCUMENT"))
        return g_steal_pointer(&document);
    const xmlError *fault = document ? NULL : xmlCtxtGetLastError(context);
    g_autofree char *cause = g_utf8_make_valid(
        fault && fault->message ? fault->message : "no plain ANNOTATION_DOCUMENT", -1);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s:%d: this is not an ELAN file (%s); save it from ELAN again", path,
                fault ? fault->line : 1, g_strchomp(cause));
    return NULL;
}

/* The stem of a path's or an address's last part. */
static char *media_name_new(const char *url) {
    const char *slash = strrchr(url, '/'), *last = slash ? slash + 1 : url;
    g_autofree char *plain = g_uri_unescape_string(last, NULL);
    return recording_stem_new(plain && g_utf8_validate(plain, -1, NULL) ? plain : last);
}

static bool named_after(const char *name, const char *media) {
    g_autofree char *last = g_path_get_basename(name), *stem = recording_stem_new(last);
    return !*media || g_str_equal(stem, media);
}

/* What we noted, else the file's name if that is a known recording, else its video's name. */
static char *recording_name_new(const SegmentFile *file, const xmlNode *header) {
    for (const xmlNode *node = child(header, "PROPERTY"); node; node = sibling(node))
        if (g_str_equal(attribute(node, "NAME"), NAME_PROPERTY))
            return content_new(node);
    g_autofree char *media =
        media_name_new(attribute(child(header, "MEDIA_DESCRIPTOR"), "MEDIA_URL"));
    return g_strdup(named_after(file->name, media) || segment_file_recording(file, file->name)
                        ? file->name
                        : media);
}

static const xmlNode *timed_annotation(const xmlNode *wrapper) {
    return child(wrapper, "ALIGNABLE_ANNOTATION");
}

static bool is_tier_named(const xmlNode *tier, const char *name) {
    const char *id = attribute(tier, "TIER_ID");
    if (g_ascii_strncasecmp(id, name, strlen(name)) != 0)
        return false;
    const char *rest = id + strlen(name);
    return !*rest || (g_str_equal(name, TIER) && *rest == '-' && g_ascii_isdigit(rest[1]));
}

/* The tiers that hold the steps: those with the wanted name, or else the only one in use. */
static GPtrArray *step_tiers_new(const SegmentFile *file, const xmlNode *root, GError **error) {
    const char *wanted = file->options.tier;
    g_autoptr(GPtrArray) named = g_ptr_array_new(), used = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    for (const xmlNode *tier = child(root, "TIER"); tier; tier = sibling(tier)) {
        if (!timed_annotation(child(tier, "ANNOTATION")))
            continue;
        g_ptr_array_add(used, (xmlNode *)tier);
        g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", attribute(tier, "TIER_ID"));
        if (is_tier_named(tier, wanted ? wanted : TIER))
            g_ptr_array_add(named, (xmlNode *)tier);
    }
    if (named->len > 0)
        return g_steal_pointer(&named);
    if (used->len <= (wanted ? 0 : 1))
        return g_steal_pointer(&used);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s has annotations on %s, and none on a tier '%s'; rename the tier that holds "
                "the steps, or choose it with `stepwise convert --tier NAME`",
                file->path, names->str, wanted ? wanted : TIER);
    return NULL;
}

static bool slot_time(GHashTable *slots, const xmlNode *annotation, const char *reference,
                      double *seconds) {
    const char *value = g_hash_table_lookup(slots, attribute(annotation, reference));
    double milliseconds = 0;
    bool known = value && number_parse(value, &milliseconds);
    *seconds += milliseconds / 1000;
    return known;
}

static bool read_tier(const SegmentFile *file, const xmlNode *tier, GHashTable *slots,
                      Segment blank, Segments *segments, GError **error) {
    for (const xmlNode *node = child(tier, "ANNOTATION"); node; node = sibling(node)) {
        const xmlNode *annotation = timed_annotation(node);
        g_autofree char *step = content_new(child(annotation, "ANNOTATION_VALUE"));
        if (!*step)
            continue;
        Segment row = blank;
        row.step = step;
        row.line = (int)xmlGetLineNo(annotation);
        if (!slot_time(slots, annotation, "TIME_SLOT_REF1", &row.start) ||
            !slot_time(slots, annotation, "TIME_SLOT_REF2", &row.end))
            return fail(error, ERROR_INPUT,
                        "%s:%d: '%s' has no start or end time; align it in ELAN", file->path,
                        row.line, step);
        if (!segment_file_add(file, segments, row, error))
            return false;
    }
    return true;
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(xmlDoc) document = parse_new(file->path, error);
    if (!document)
        return false;
    const xmlNode *root = xmlDocGetRootElement(document), *header = child(root, "HEADER");
    const char *units = attribute(header, "TIME_UNITS");
    if (*units && !g_str_equal(units, "milliseconds"))
        return fail(error, ERROR_INPUT,
                    "%s counts time in %s; save it from ELAN, which writes milliseconds",
                    file->path, units);
    g_autoptr(GPtrArray) tiers = step_tiers_new(file, root, error);
    if (!tiers)
        return false;
    g_autoptr(GHashTable) slots = g_hash_table_new(g_str_hash, g_str_equal);
    for (const xmlNode *slot = child(child(root, "TIME_ORDER"), "TIME_SLOT"); slot;
         slot = sibling(slot))
        g_hash_table_insert(slots, (char *)attribute(slot, "TIME_SLOT_ID"),
                            (char *)attribute(slot, "TIME_VALUE"));
    g_autofree char *recording = recording_name_new(file, header);
    /* ELAN's zero may lie some way into the video. */
    double origin =
        g_ascii_strtod(attribute(child(header, "MEDIA_DESCRIPTOR"), "TIME_ORIGIN"), NULL) / 1000;
    Segment blank = {.recording = recording, .start = origin, .end = origin, .confidence = NAN};
    for (guint i = 0; i < tiers->len; i++)
        if (!read_tier(file, tiers->pdata[i], slots, blank, segments, error))
            return false;
    return true;
}

static void append_header(GString *out, const SegmentFile *file, const char *name) {
    g_string_append(out, "  <HEADER MEDIA_FILE=\"\" TIME_UNITS=\"milliseconds\">\n");
    const Recording *recording = segment_file_recording(file, name);
    g_autofree char *media = NULL;
    if (recording && recording->kind == RECORDING_VIDEO && recording->path) {
        g_autofree char *whole = g_canonicalize_filename(recording->path, NULL);
        g_autofree char *folder = g_path_get_dirname(file->path ? file->path : ".");
        g_autofree char *way = path_relative_new(whole, folder),
                        *relative = g_utf8_make_valid(way, -1);
        g_autofree char *url = g_filename_to_uri(whole, NULL, NULL);
        append_markup(out,
                      "    <MEDIA_DESCRIPTOR MEDIA_URL=\"%s\" MIME_TYPE=\"%s\" "
                      "RELATIVE_MEDIA_URL=\"./%s\"/>\n",
                      url, path_has_extension(whole, ".mp4") ? "video/mp4" : "video/*", relative);
        media = media_name_new(url);
    }
    if (*name && (g_strcmp0(name, file->name) != 0 || (media && !named_after(name, media))))
        append_markup(out, "    <PROPERTY NAME=\"" NAME_PROPERTY "\">%s</PROPERTY>\n", name);
    g_string_append(out, "  </HEADER>\n");
}

typedef struct {
    long long time;
    int number; /* 2i + 1 is the start of row i, and 2i + 2 its end */
} Slot;

static int compare_slots(const void *left, const void *right) {
    const Slot *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->number - b->number;
}

static void append_slots(GString *out, SegmentRun rows) {
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(Slot));
    for (int i = 0; i < rows.count; i++) {
        Slot ends[] = {{llround(rows.rows[i].start * 1000), 2 * i + 1},
                       {llround(rows.rows[i].end * 1000), 2 * i + 2}};
        g_array_append_vals(slots, ends, 2);
    }
    g_array_sort(slots, compare_slots);
    g_string_append(out, "  <TIME_ORDER>\n");
    for (guint i = 0; i < slots->len; i++) {
        Slot slot = g_array_index(slots, Slot, i);
        g_string_append_printf(out, "    <TIME_SLOT TIME_SLOT_ID=\"ts%d\" TIME_VALUE=\"%lld\"/>\n",
                               slot.number, slot.time);
    }
    g_string_append(out, "  </TIME_ORDER>\n");
}

/* Writes the rows not yet placed that fit one after another, and returns how many those were. */
static int append_tier(GString *out, int number, SegmentRun rows, bool *placed) {
    g_string_append(out, "  <TIER LINGUISTIC_TYPE_REF=\"step\" TIER_ID=\"" TIER);
    if (number > 1)
        g_string_append_printf(out, "-%d", number);
    g_string_append(out, "\">\n");
    int count = 0;
    long long free_from = 0;
    for (int i = 0; i < rows.count; i++) {
        if (placed[i] || (count && llround(rows.rows[i].start * 1000) < free_from))
            continue;
        placed[i] = true;
        count++;
        free_from = llround(rows.rows[i].end * 1000);
        append_markup(out,
                      "    <ANNOTATION>\n"
                      "      <ALIGNABLE_ANNOTATION ANNOTATION_ID=\"a%d\" TIME_SLOT_REF1=\"ts%d\" "
                      "TIME_SLOT_REF2=\"ts%d\">\n"
                      "        <ANNOTATION_VALUE>%s</ANNOTATION_VALUE>\n"
                      "      </ALIGNABLE_ANNOTATION>\n"
                      "    </ANNOTATION>\n",
                      i + 1, 2 * i + 1, 2 * i + 2, rows.rows[i].step);
    }
    g_string_append(out, "  </TIER>\n");
    return count;
}

static bool write_file(const SegmentFile *file, const char *recording, SegmentRun rows,
                       GString *out, GError **error) {
    g_autofree bool *placed = alloc_new(bool, rows.count, error);
    if (!placed)
        return false;
    /* The date is required. A fixed one keeps the same segments the same bytes. */
    g_string_append(
        out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
             "<ANNOTATION_DOCUMENT AUTHOR=\"\" DATE=\"1970-01-01T00:00:00Z\" FORMAT=\"3.0\" "
             "VERSION=\"3.0\"\n"
             "    xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"\n"
             "    xsi:noNamespaceSchemaLocation=\"http://www.mpi.nl/tools/elan/EAFv3.0.xsd\">\n");
    append_header(out, file, recording);
    append_slots(out, rows);
    for (int tier = 1, left = rows.count; tier == 1 || left > 0; tier++) {
        if (tier > LIMIT_STEPS)
            return fail(error, ERROR_LIMIT,
                        "over %d segments of '%s' overlap, and each needs a tier; write CSV",
                        LIMIT_STEPS, recording);
        left -= append_tier(out, tier, rows, placed);
    }
    g_string_append(out, "  <LINGUISTIC_TYPE GRAPHIC_REFERENCES=\"false\" "
                         "LINGUISTIC_TYPE_ID=\"step\" TIME_ALIGNABLE=\"true\"/>\n"
                         "</ANNOTATION_DOCUMENT>\n");
    return true;
}

const SegmentFormat elan_format = {
    .name = "elan",
    .extension = ".eaf",
    .one_recording = true,
    .read = read_file,
    .write = write_file,
};
