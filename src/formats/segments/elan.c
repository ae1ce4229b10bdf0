#include "formats/segments/elan.h"

#include "base/files.h"
#include "base/limits.h"

static void append_header(GString *out, const SegmentFile *file, const char *name,
                          SegmentRun rows) {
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
        media = elan_media_name_new(url);
    }
    if (*name && (g_strcmp0(name, file->name) != 0 || (media && !elan_named_after(name, media))))
        append_markup(out, "    <PROPERTY NAME=\"" ELAN_NAME_PROPERTY "\">%s</PROPERTY>\n", name);
    g_autofree char *guesses = elan_guesses_new(rows);
    if (guesses)
        append_markup(out, "    <PROPERTY NAME=\"" ELAN_GUESSES_PROPERTY "\">%s</PROPERTY>\n",
                      guesses);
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
    g_string_append(out, "  <TIER LINGUISTIC_TYPE_REF=\"step\" TIER_ID=\"" ELAN_TIER);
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
    append_header(out, file, recording, rows);
    append_slots(out, rows);
    for (int tier = 1, left = rows.count; tier == 1 || left > 0; tier++) {
        if (tier > LIMIT_STEPS)
            return fail(error, ERROR_LIMIT,
                        "over %d segments of '%s' overlap, and each needs a tier; write CSV",
                        LIMIT_STEPS, recording);
        left -= append_tier(out, tier, rows, placed);
    }
    g_string_append(out, "  <LINGUISTIC_TYPE GRAPHIC_REFERENCES=\"false\" "
                         "LINGUISTIC_TYPE_ID=\"step\" TIME_ALIGNABLE=\"true\"/>\n");
    /* ELAN declares these in every file, and pympi adds no dependent tier to one without them. */
    static const char *const constraints[] = {"Time_Subdivision", "Symbolic_Subdivision",
                                              "Symbolic_Association", "Included_In"};
    for (size_t i = 0; i < G_N_ELEMENTS(constraints); i++)
        append_markup(out, "  <CONSTRAINT DESCRIPTION=\"\" STEREOTYPE=\"%s\"/>\n", constraints[i]);
    g_string_append(out, "</ANNOTATION_DOCUMENT>\n");
    return true;
}

const SegmentFormat elan_format = {
    .name = "elan",
    .extension = ".eaf",
    .one_recording = true,
    .read = elan_read,
    .write = write_file,
};
