#include "formats/segments/frame_lines.h"

#include "base/limits.h"
#include "base/segments.h"
#include "formats/headings.h"
#include "formats/text.h"

#include <string.h>

#define DIGITS "0123456789"
#define GAPS " \t,;"
#define HEADINGS "label|labels|step|steps|action|class|phase|activity|prediction"
/* With this many labels, some must repeat for them to be frames'. */
enum { FEWEST_TELLING = 6 };

bool frame_lines_recognise(const char *text) {
    static const char *const patterns[] = {"\\A#+ *frame level", "\\A\\s*\\d+-\\d+[ \\t]",
                                           "\\Aframe\\w*[ \\t,;]\\w+\\R0[ \\t,;].+\\R1[ \\t,;]",
                                           "\\A([^\\s,;\\d#][^\\t,;\\r\\n]{0,99})\\R(\\1\\R){3}"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_regex_match_simple(patterns[i], text, G_REGEX_CASELESS | G_REGEX_ANCHORED, 0))
            return true;
    return false;
}

typedef struct {
    char *text;
    int number;
} Line;

static Line *line_at(const GArray *lines, guint index) {
    return &g_array_index(lines, Line, index);
}

/* Without comments, and without blank lines above the first label. */
static GArray *lines_new(char *text, GHashTable *known) {
    GArray *lines = g_array_new(false, false, sizeof(Line));
    char *rest = g_strchomp(text);
    for (Line line = {next_line(&rest), 1}; line.text;
         line = (Line){next_line(&rest), line.number + 1}) {
        g_strstrip(line.text);
        bool comment = (g_str_has_prefix(line.text, "# ") || g_str_has_prefix(line.text, "##")) &&
                       !g_hash_table_contains(known, line.text);
        if (!comment && (*line.text || lines->len > 0))
            g_array_append_val(lines, line);
    }
    return lines;
}

static void split_lone_line(GArray *lines) {
    Line whole = *line_at(lines, 0);
    g_auto(GStrv) words = g_strsplit_set(whole.text, GAPS, FEWEST_TELLING * 100);
    bool repeats = false;
    for (char **word = words; *word && word[1]; word++)
        repeats |= **word && (g_str_equal(*word, word[1]) ||
                              (!*word[1] && word[2] && g_str_equal(*word, word[2])));
    if (!repeats)
        return;
    g_array_set_size(lines, 0);
    char *rest = NULL;
    for (char *word = strtok_r(whole.text, GAPS, &rest); word; word = strtok_r(NULL, GAPS, &rest))
        g_array_append_val(lines, ((Line){word, whole.number}));
}

/* "7 pour" is frame 7, and "7-9 pour" frames 7 to 9. */
static bool numbered_run(const Line *line, FrameRun *run) {
    char *at = line->text;
    if (!g_ascii_isdigit(*at))
        return false;
    guint64 first = g_ascii_strtoull(at, &at, 10), last = first;
    if (*at == '-' && g_ascii_isdigit(at[1]))
        last = g_ascii_strtoull(at + 1, &at, 10);
    size_t gap = strspn(at, GAPS);
    *run = (FrameRun){(int)MIN(first, LIMIT_SECONDS), (int)MIN(last, LIMIT_SECONDS) + 1, at + gap,
                      line->number};
    return gap > 0 && at[gap] && last >= first;
}

/* Each line's frames follow those of the line before. */
static bool are_numbered(const GArray *lines, guint from, GHashTable *known) {
    FrameRun run = {0};
    for (guint i = from; i < lines->len; i++) {
        int end = run.end;
        if (g_hash_table_contains(known, line_at(lines, i)->text) ||
            !numbered_run(line_at(lines, i), &run) || (i > from ? run.first != end : run.first > 1))
            return false;
    }
    return lines->len > from + 1 || run.end > run.first + 1;
}

/* A first line that is no label of the mapping, a heading, or a sentence above single words. */
static bool starts_with_title(const GArray *lines, GHashTable *known) {
    if (lines->len < 2)
        return false;
    const char *first = line_at(lines, 0)->text, *last = line_at(lines, lines->len - 1)->text;
    bool spaced = strpbrk(first, GAPS) != NULL;
    for (guint i = 1; i < lines->len; i++) {
        if (g_str_equal(first, line_at(lines, i)->text))
            return false;
        spaced &= !strpbrk(line_at(lines, i)->text, GAPS);
    }
    Heading heading = heading_words(first);
    return !g_hash_table_contains(known, first) &&
           (spaced || g_hash_table_contains(known, last) ||
            heading_spelling(&heading, HEADINGS) >= 0 || !*line_at(lines, 1)->text ||
            (!g_ascii_isdigit(*first) && are_numbered(lines, 1, known)));
}

static void add_run(GArray *runs, FrameRun run) {
    FrameRun *last = runs->len ? &g_array_index(runs, FrameRun, runs->len - 1) : NULL;
    if (last && g_str_equal(last->label, run.label))
        last->end = run.end;
    else
        g_array_append_val(runs, run);
}

static bool check_repeats(const GArray *runs, const char *path, GHashTable *known, GError **error) {
    const FrameRun *last = runs->len ? &g_array_index(runs, FrameRun, runs->len - 1) : NULL;
    if (!last || last->end > (int)runs->len || runs->len < 2 ||
        g_hash_table_contains(known, last->label))
        return true;
    bool timed = g_ascii_isdigit(*last->label) && strpbrk(last->label, GAPS);
    return (!timed && runs->len < FEWEST_TELLING) ||
           fail(error, ERROR_INPUT,
                "%s has another label on every line, so they are no frames' labels; if it has "
                "times, number its columns, as in --columns start=1:frames,end=2:frames,step=3",
                path);
}

GArray *frame_runs_new(char *text, const char *path, GHashTable *known, const char **title,
                       GError **error) {
    g_autoptr(GArray) lines = lines_new(text, known),
                      runs = g_array_new(false, false, sizeof(FrameRun));
    guint from = starts_with_title(lines, known);
    *title = from ? line_at(lines, 0)->text : NULL;
    while (from < lines->len && !*line_at(lines, from)->text)
        from++;
    g_array_remove_range(lines, 0, from);
    if (lines->len == 1 && !g_hash_table_contains(known, line_at(lines, 0)->text))
        split_lone_line(lines);
    bool numbered = are_numbered(lines, 0, known);
    int origin = 0;
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        FrameRun run = {(int)i, (int)i + 1, line->text, line->number};
        if (!*line->text) {
            g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                        "%s:%d: this frame has no label; remove the line, or write " BACKGROUND,
                        path, line->number);
            return NULL;
        }
        if (numbered)
            numbered_run(line, &run);
        origin = i == 0 ? run.first : origin;
        add_run(runs, (FrameRun){run.first - origin, run.end - origin, run.label, run.line});
    }
    return check_repeats(runs, path, known, error) ? g_steal_pointer(&runs) : NULL;
}
