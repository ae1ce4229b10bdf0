/* WebVTT subtitles (w3.org/TR/webvtt1): a cue for each segment. */
#include "formats/segments/format.h"

#include "base/files.h"
#include "formats/numbers.h"

#include <libxml/HTMLparser.h>
#include <string.h>

#define ARROW "-->"
#define NAME_NOTE "NOTE recording: "
enum { LONGEST_REFERENCE = 12 };

/* The character of "&amp;" or "&#228;" at the text, which it then passes; or 0. */
static gunichar take_reference(const char **text) {
    char name[LONGEST_REFERENCE] = "";
    const char *end = memchr(*text, ';', strnlen(*text, sizeof name));
    if (!end)
        return 0;
    memcpy(name, *text + 1, (size_t)(end - *text) - 1);
    guint64 code = 0;
    if (*name == '#') {
        bool hex = g_ascii_tolower(name[1]) == 'x';
        g_ascii_string_to_unsigned(name + 1 + hex, hex ? 16 : 10, 1, G_MAXINT, &code, NULL);
    } else {
        const htmlEntityDesc *entity = htmlEntityLookup((const xmlChar *)name);
        code = entity ? entity->value : 0;
    }
    if (!code || !g_unichar_validate((gunichar)code))
        return 0;
    *text = end + 1;
    return (gunichar)code;
}

/* Appends what a player would show: no tags, and characters for their references. */
static void append_shown(GString *out, const char *text) {
    const char *last_close = strrchr(text, '>');
    while (*text) {
        gunichar letter = *text == '&' ? take_reference(&text) : 0;
        if (letter)
            g_string_append_unichar(out, letter);
        else if (*text == '<' && text[1] != ' ' && last_close && text < last_close)
            text = strchr(text, '>') + 1;
        else
            g_string_append_c(out, *text++);
    }
}

static void append_escaped(GString *out, const char *text) {
    for (const char *at = text; *at; at++) {
        bool at_edge = at == text || !at[1];
        const char *reference = *at == '&'              ? "&amp;"
                                : *at == '<'            ? "&lt;"
                                : *at == '>'            ? "&gt;"
                                : *at == ' ' && at_edge ? "&#32;"
                                                        : NULL;
        g_string_append_len(out, reference ? reference : at, reference ? -1 : 1);
    }
}

typedef struct {
    const SegmentFile *file;
    Segments *segments;
    GString *recording, *step;
    Segment cue;    /* its line is 0 between cues */
    int stray_line; /* of text that is neither in a cue nor, so far, its identifier */
    bool in_remark; /* the header, or a NOTE, STYLE or REGION block */
} Parser;

static bool end_cue(Parser *parser, GError **error) {
    Segment row = parser->cue;
    row.recording = parser->recording->str;
    row.step = parser->step->str;
    bool added = !*row.step || segment_file_add(parser->file, parser->segments, row, error);
    g_string_truncate(parser->step, 0);
    parser->cue.line = 0;
    return added;
}

static bool start_cue(Parser *parser, char *line, int number, GError **error) {
    char *arrow = strstr(line, ARROW), *end = g_strchug(arrow + strlen(ARROW));
    *arrow = '\0';
    end[strcspn(end, " \t")] = '\0';
    parser->cue = (Segment){.confidence = NAN, .line = number};
    parser->stray_line = 0;
    parser->in_remark = false;
    return (seconds_parse(g_strchomp(line), &parser->cue.start) &&
            seconds_parse(end, &parser->cue.end)) ||
           fail(error, ERROR_INPUT,
                "%s:%d: these are not a cue's times; write them like 00:01:12.500 " ARROW
                " 00:01:15.000, and a '>' in a name as &gt;",
                parser->file->path, number);
}

static bool starts_with_word(const char *line, const char *word) {
    return g_str_has_prefix(line, word) &&
           (!line[strlen(word)] || g_ascii_isspace(line[strlen(word)]));
}

static bool no_stray_text(const Parser *parser, GError **error) {
    return !parser->stray_line ||
           fail(error, ERROR_INPUT,
                "%s:%d: this text belongs to no cue; put a line like 00:01:12.500 " ARROW
                " 00:01:15.000 right above it",
                parser->file->path, parser->stray_line);
}

static bool read_line(Parser *parser, char *line, int number, GError **error) {
    if (!*line) {
        parser->in_remark = false;
        return end_cue(parser, error) && no_stray_text(parser, error);
    }
    if (strstr(line, ARROW))
        return end_cue(parser, error) && start_cue(parser, line, number, error);
    if (parser->cue.line) {
        append_shown(g_string_append(parser->step, parser->step->len ? " " : ""), line);
    } else if (g_str_has_prefix(line, NAME_NOTE)) {
        append_shown(g_string_truncate(parser->recording, 0), line + strlen(NAME_NOTE));
        parser->in_remark = true;
    } else if (starts_with_word(line, "NOTE") || starts_with_word(line, "STYLE") ||
               starts_with_word(line, "REGION")) {
        parser->in_remark = true;
    } else if (!parser->in_remark) {
        if (!no_stray_text(parser, error))
            return false;
        parser->stray_line = number;
    }
    return true;
}

/* A line of blanks is part of a cue, unless the next cue follows, with or without an identifier. */
static bool cue_follows(const char *rest) {
    rest += strspn(rest, " \t\r\n");
    for (int lines = 0; lines < 2; lines++) {
        size_t length = strcspn(rest, "\r\n");
        if (g_strstr_len(rest, (gssize)length, ARROW) ||
            (lines == 0 && starts_with_word(rest, "NOTE")))
            return true;
        rest += length + (rest[length] != '\0') + g_str_has_prefix(rest + length, "\r\n");
    }
    return false;
}

static bool read_file(const SegmentFile *file, Segments *segments, GError **error) {
    g_autofree char *text = file_read_text_as(file->path, file->options.text.encoding, error);
    if (!text)
        return false;
    /* SubRip has the same cues, without a header. */
    bool started = path_has_extension(file->path, ".srt");
    if (!started && !starts_with_word(text + strspn(text, " \t\r\n"), "WEBVTT"))
        return fail(error, ERROR_INPUT, "%s:1: this is not WebVTT; its first line must be WEBVTT",
                    file->path);
    g_autoptr(GString) recording = g_string_new(file->name), step = g_string_new(NULL);
    Parser parser = {file, segments, recording, step};
    char *rest = text;
    int number = 1;
    for (char *line = next_line(&rest); line; line = next_line(&rest), number++) {
        parser.in_remark |= !started;
        bool blanks = *line && !*g_strstrip(line);
        started |= *line != '\0';
        bool more = !strchr(" \t\r\n", rest[strspn(rest, " \t")]);
        if (blanks && parser.cue.line && more && !cue_follows(rest))
            continue;
        if (!read_line(&parser, line, number, error))
            return false;
    }
    return end_cue(&parser, error) && no_stray_text(&parser, error);
}

static void append_time(GString *out, double seconds) {
    long long total = llround(seconds * 1000);
    g_string_append_printf(out, "%02lld:%02lld:%02lld.%03lld", total / 3600000, total / 60000 % 60,
                           total / 1000 % 60, total % 1000);
}

static bool write_file(const SegmentFile *file, const char *recording, SegmentRun rows,
                       GString *out, GError **error G_GNUC_UNUSED) {
    g_string_append(out, "WEBVTT\n");
    /* Only where the file's name does not say it, so that a renamed copy is another recording's. */
    if (*recording && g_strcmp0(recording, file->name) != 0) {
        append_escaped(g_string_append(out, "\n" NAME_NOTE), recording);
        g_string_append_c(out, '\n');
    }
    for (int i = 0; i < rows.count; i++) {
        append_time(g_string_append_c(out, '\n'), rows.rows[i].start);
        append_time(g_string_append(out, " " ARROW " "), rows.rows[i].end);
        append_escaped(g_string_append_c(out, '\n'), rows.rows[i].step);
        g_string_append_c(out, '\n');
    }
    return true;
}

const SegmentFormat vtt_format = {
    .name = "vtt",
    .extension = ".vtt",
    .other_extensions = {".srt"},
    .one_recording = true,
    .read = read_file,
    .write = write_file,
};
