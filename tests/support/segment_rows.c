#include "support/segment_rows.h"

#include "support/support.h"

Segments *segments_from(const char *text) {
    Segments *segments = segments_new();
    g_auto(GStrv) rows = g_strsplit(text, ";", -1);
    for (char **at = rows; *at; at++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*at), " ", -1);
        require(g_strv_length(words) >= 4);
        Segment row = {words[0], g_ascii_strtod(words[1], NULL), g_ascii_strtod(words[2], NULL),
                       words[3], words[4] ? g_ascii_strtod(words[4], NULL) : NAN};
        assert_ok(segments_add(segments, row, &error));
    }
    segments_sort(segments);
    return segments;
}

const char *rows_text(const Segments *segments) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < segments->count; i++) {
        const Segment *row = &segments->rows[i];
        g_string_append_printf(text, "%s%s %g %g %s", i ? "; " : "", row->recording, row->start,
                               row->end, row->step);
    }
    return text_of("%s", text->str);
}

Segments *segments_spelled(const char *words, double confidence) {
    Segments *segments = segments_new();
    int recording = 0;
    double now = 0;
    for (const char *at = words; *at; at++) {
        recording += *at == ' ';
        double length = g_ascii_isupper(*at) ? 10 : 1;
        Segment row = {text_of("%d", recording), now, now + length,
                       text_of("%c", g_ascii_toupper(*at)), confidence};
        now += length;
        if (g_ascii_isalpha(*at))
            assert_ok(segments_add(segments, row, &error));
    }
    return segments;
}
