/* ELAN has no place for a confidence, but keeps a file's properties. One of ours holds a digest of
 * the annotations and then their confidences, so that guesses which come back untouched are still
 * guesses. */
#include "formats/segments/elan.h"

static int compare_rows(const void *left, const void *right) {
    const Segment *a = *(Segment *const *)left, *b = *(Segment *const *)right;
    long long order = llround(a->start * 1000) - llround(b->start * 1000);
    order = order ? order : llround(a->end * 1000) - llround(b->end * 1000);
    return order ? (order > 0) - (order < 0) : strcmp(a->step, b->step);
}

static GPtrArray *in_order_new(SegmentRun run) {
    GPtrArray *rows = g_ptr_array_new();
    for (int i = 0; i < run.count; i++)
        g_ptr_array_add(rows, (Segment *)&run.rows[i]);
    g_ptr_array_sort(rows, compare_rows);
    return rows;
}

static char *digest_new(const GPtrArray *rows) {
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < rows->len; i++) {
        const Segment *row = rows->pdata[i];
        g_string_append_printf(text, "%lld %lld %s\n", llround(row->start * 1000),
                               llround(row->end * 1000), row->step);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

char *elan_guesses_new(SegmentRun run) {
    g_autoptr(GPtrArray) rows = in_order_new(run);
    g_autofree char *digest = digest_new(rows);
    GString *text = g_string_new(digest);
    bool any = false;
    for (guint i = 0; i < rows->len; i++) {
        const Segment *row = rows->pdata[i];
        any |= segment_is_guess(row);
        if (segment_is_guess(row))
            append_decimal(g_string_append_c(text, ' '), row->confidence);
        else
            g_string_append(text, " -");
    }
    return g_string_free(text, !any);
}

void elan_guesses_restore(Segment *first, int count, const char *guesses) {
    g_autoptr(GPtrArray) rows = in_order_new((SegmentRun){first, count});
    g_autofree char *digest = digest_new(rows);
    g_auto(GStrv) words = g_strsplit(guesses, " ", count + 2);
    if (g_strv_length(words) != rows->len + 1 || !g_str_equal(words[0], digest))
        return;
    for (guint i = 0; i < rows->len; i++) {
        char *end = NULL;
        double confidence = g_ascii_strtod(words[i + 1], &end);
        if (end != words[i + 1] && confidence >= 0 && confidence <= 1)
            ((Segment *)rows->pdata[i])->confidence = confidence;
    }
}
