#include "formats/segments/elan.h"

#include "base/files.h"
#include "formats/segments/elan_times.h"

#include <libxml/parser.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

static char *content_new(const xmlNode *node) {
    xmlChar *content = node ? xmlNodeGetContent(node) : NULL;
    char *text = g_strdup(content ? (const char *)content : "");
    xmlFree(content);
    return g_strstrip(text);
}

static xmlDoc *parse_new(const char *path, const char *encoding, GError **error) {
    g_autofree char *text = file_read_text_as(path, encoding, error);
    if (!text)
        return NULL;
    xmlInitParser();
    g_autoptr(xmlParserCtxt) context = xmlNewParserCtxt();
    int flags = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC |
                XML_PARSE_BIG_LINES;
    g_autoptr(xmlDoc) document =
        xmlCtxtReadMemory(context, text, (int)strlen(text), NULL, "UTF-8", flags);
    if (document && !document->intSubset && xml_child((xmlNode *)document, "ANNOTATION_DOCUMENT"))
        return g_steal_pointer(&document);
    const xmlError *fault = document ? NULL : xmlCtxtGetLastError(context);
    g_autofree char *cause = g_utf8_make_valid(
        fault && fault->message ? fault->message : "no plain ANNOTATION_DOCUMENT", -1);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s:%d: this is not an ELAN file (%s); save it from ELAN again", path,
                fault ? fault->line : 1, g_strchomp(cause));
    return NULL;
}

char *elan_media_name_new(const char *url) {
    const char *slash = strrchr(url, '/'), *last = slash ? slash + 1 : url;
    g_autofree char *plain = g_uri_unescape_string(last, NULL);
    return recording_stem_new(plain && g_utf8_validate(plain, -1, NULL) ? plain : last);
}

bool elan_named_after(const char *name, const char *media) {
    g_autofree char *last = g_path_get_basename(name), *stem = recording_stem_new(last);
    return !*media || g_str_equal(stem, media);
}

/* How surely a linked medium is the recording that a file of that name labels. */
static int medium_rank(const SegmentFile *file, const xmlNode *medium, const char *name) {
    g_autofree char *own = elan_media_name_new(xml_attribute(medium, "MEDIA_URL"));
    bool sound = g_str_has_prefix(xml_attribute(medium, "MIME_TYPE"), "audio") ||
                 path_has_extension(xml_attribute(medium, "MEDIA_URL"), ".wav");
    return sound ? 0 : elan_named_after(name, own) ? 3 : segment_file_recording(file, own) ? 2 : 1;
}

/* Each medium has its own offset, so the right one matters even where the name is known. */
static const xmlNode *choose_medium(const SegmentFile *file, const xmlNode *header,
                                    const char *name) {
    const xmlNode *best = NULL;
    int best_rank = -1, equals = 0;
    for (const xmlNode *medium = xml_child(header, "MEDIA_DESCRIPTOR"); medium;
         medium = xml_sibling(medium)) {
        int rank = medium_rank(file, medium, name);
        equals = rank > best_rank ? 1 : equals + (rank == best_rank);
        best = rank > best_rank ? medium : best;
        best_rank = MAX(best_rank, rank);
    }
    if (equals > 1)
        segment_file_warn(file,
                          "of its %d media, taking %s; name the file after the one that it labels",
                          equals, xml_attribute(best, "MEDIA_URL"));
    return best;
}

static char *property_new(const xmlNode *header, const char *name) {
    for (const xmlNode *node = xml_child(header, "PROPERTY"); node; node = xml_sibling(node))
        if (g_str_equal(xml_attribute(node, "NAME"), name))
            return content_new(node);
    return NULL;
}

/* The file's name if that is a known recording, else its video's name. */
static char *recording_name_new(const SegmentFile *file, const xmlNode *medium) {
    g_autofree char *media = elan_media_name_new(xml_attribute(medium, "MEDIA_URL"));
    bool own = elan_named_after(file->name, media) || segment_file_recording(file, file->name) ||
               medium_rank(file, medium, file->name) == 0;
    return g_strdup(own ? file->name : media);
}

static bool is_tier_named(const xmlNode *tier, const char *name) {
    const char *id = xml_attribute(tier, "TIER_ID");
    if (g_ascii_strncasecmp(id, name, strlen(name)) != 0)
        return false;
    const char *rest = id + strlen(name);
    return !*rest || (g_str_equal(name, ELAN_TIER) && *rest == '-' && g_ascii_isdigit(rest[1]));
}

/* The tiers that hold the steps: those with the wanted name, or else the only one with times. */
static GPtrArray *step_tiers_new(const SegmentFile *file, const xmlNode *root, GError **error) {
    const char *wanted = file->options.tier;
    g_autoptr(GPtrArray) named = g_ptr_array_new(), timed = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    guint used = 0;
    for (const xmlNode *tier = xml_child(root, "TIER"); tier; tier = xml_sibling(tier)) {
        const xmlNode *first = elan_annotation(xml_child(tier, "ANNOTATION"));
        if (!first)
            continue;
        g_string_append_printf(names, "%s'%s'", used++ ? ", " : "", xml_attribute(tier, "TIER_ID"));
        if (!*xml_attribute(first, "ANNOTATION_REF"))
            g_ptr_array_add(timed, (xmlNode *)tier);
        if (is_tier_named(tier, wanted ? wanted : ELAN_TIER))
            g_ptr_array_add(named, (xmlNode *)tier);
    }
    if (named->len > 0 || used == 0)
        return g_steal_pointer(&named);
    if (!wanted && timed->len == 1) {
        if (used > 1)
            segment_file_warn(
                file, "of the tiers %s, taking '%s'; `stepwise convert --tier NAME` takes another",
                names->str, xml_attribute(timed->pdata[0], "TIER_ID"));
        return g_steal_pointer(&timed);
    }
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s has annotations on %s, and none on a tier '%s'; rename the tier that holds "
                "the steps, or choose it with `stepwise convert --tier NAME`",
                file->path, names->str, wanted ? wanted : ELAN_TIER);
    return NULL;
}

static bool read_tier(const SegmentFile *file, const xmlNode *tier, GHashTable *spans,
                      Segment blank, Segments *segments, GError **error) {
    int unnamed = 0;
    for (const xmlNode *node = xml_child(tier, "ANNOTATION"); node; node = xml_sibling(node)) {
        const xmlNode *annotation = elan_annotation(node);
        g_autofree char *step = content_new(xml_child(annotation, "ANNOTATION_VALUE"));
        unnamed += !*step;
        if (!*step)
            continue;
        const ElanSpan *span = g_hash_table_lookup(spans, annotation);
        Segment row = blank;
        row.step = step;
        row.line = (int)xmlGetLineNo(annotation);
        if (!span || isnan(span->start + span->end))
            return fail(error, ERROR_INPUT,
                        "%s:%d: '%s' has no start or end time; align it in ELAN", file->path,
                        row.line, step);
        row.start += span->start / 1000;
        row.end += span->end / 1000;
        if (!segment_file_add(file, segments, row, error))
            return false;
    }
    if (unnamed)
        segment_file_warn(file, "passing over %d annotations without text", unnamed);
    return true;
}

bool elan_read(const SegmentFile *file, Segments *segments, GError **error) {
    g_autoptr(xmlDoc) document = parse_new(file->path, file->options.text.encoding, error);
    if (!document)
        return false;
    const xmlNode *root = xmlDocGetRootElement(document), *header = xml_child(root, "HEADER");
    const char *units = xml_attribute(header, "TIME_UNITS");
    if (*units && !g_str_equal(units, "milliseconds"))
        return fail(error, ERROR_INPUT,
                    "%s counts time in %s; save it from ELAN, which writes milliseconds",
                    file->path, units);
    g_autoptr(GPtrArray) tiers = step_tiers_new(file, root, error);
    if (!tiers)
        return false;
    g_autoptr(GHashTable) spans = elan_spans_new(root);
    g_autofree char *recording = property_new(header, ELAN_NAME_PROPERTY);
    const xmlNode *medium = choose_medium(file, header, recording ? recording : file->name);
    if (!recording)
        recording = recording_name_new(file, medium);
    /* ELAN's zero may lie some way into the video. */
    double origin = g_ascii_strtod(xml_attribute(medium, "TIME_ORIGIN"), NULL) / 1000;
    Segment blank = {.recording = recording, .start = origin, .end = origin, .confidence = NAN};
    int first = segments->count;
    for (guint i = 0; i < tiers->len; i++)
        if (!read_tier(file, tiers->pdata[i], spans, blank, segments, error))
            return false;
    g_autofree char *guesses = property_new(header, ELAN_GUESSES_PROPERTY);
    if (guesses && segments->count > first)
        elan_guesses_restore(segments->rows + first, segments->count - first, guesses);
    return true;
}
