/* Segments anywhere in a JSON file: objects with a start, an end and a step under the names that
 * tables have. Their recording is their own member, that of an object around them, the key that
 * they stand under (as in ActivityNet's "database"), or else the file's name. */
#include "formats/segments/json_rows.h"

#include "formats/csv.h"
#include "formats/numbers.h"

#define SPANS "segment|timestamp|timestamps|span|range|interval"
#define STEPS CSV_STEP "|labels|name|sentence|text|description|title"
/* Keys that hold rows or recordings, and name neither. */
#define HOLDERS                                                                                    \
    "segments|annotations|annotation|labels|steps|actions|events|database|data|results|result|"    \
    "videos|recordings|rows|items|chapters|predictions|phases|clips|records"

typedef struct {
    const json_t *value;
    const char *key;
    TimeUnit unit;
} Member;

/* By --columns, or else the surest spelling, in seconds before frames. */
static Member member_of(const json_t *object, const GArray *mapped, const char *role,
                        const char *names) {
    const MappedColumn *named = mapped_column(mapped, role);
    bool is_time = !g_str_equal(role, "recording") && !g_str_equal(role, "step");
    Member best = {0};
    int best_rank = G_MAXINT;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value) {
        Heading heading = is_time ? heading_parse(key) : heading_words(key);
        int spelling =
            named ? headings_equal(named->heading, key) - 1 : heading_spelling(&heading, names);
        int rank = spelling + (heading.unit == UNIT_FRAMES ? 1000 : 0);
        if (spelling >= 0 && rank < best_rank && !json_is_null(value)) {
            best = (Member){value, key, named && named->unit ? named->unit : heading.unit};
            best_rank = rank;
        }
    }
    return best;
}

/* Text, or a whole number, as tools that guess types write a name such as 7; or a list of one. */
static char *name_new(const json_t *value) {
    value = json_array_size(value) == 1 ? json_array_get(value, 0) : value;
    return json_is_integer(value)
               ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
               : g_strdup(json_string_value(value));
}

typedef struct {
    const SegmentFile *file;
    GArray *mapped;
    Segments *segments;
    size_t number; /* rows met so far */
} Walk;

typedef struct {
    Member start, end, duration, step;
} Row;

static Row row_of(const json_t *object, const GArray *mapped) {
    Row row = {member_of(object, mapped, "start", CSV_START),
               member_of(object, mapped, "end", CSV_END),
               member_of(object, mapped, "duration", "duration"),
               member_of(object, mapped, "step", STEPS)};
    Member span = row.start.value ? row.start : member_of(object, NULL, "start", SPANS);
    if (json_array_size(span.value) == 2 && !json_is_array(json_array_get(span.value, 0))) {
        row.start = row.end = span;
        row.start.value = json_array_get(span.value, 0);
        row.end.value = json_array_get(span.value, 1);
    }
    return row;
}

static bool holds_objects(const json_t *value) {
    return json_is_object(value) || json_is_object(json_array_get(value, 0));
}

static bool is_row(Row row) {
    return (row.start.value || row.end.value) && row.step.value && !holds_objects(row.step.value);
}

bool json_is_segment(const json_t *object) {
    return is_row(row_of(object, NULL));
}

static bool unusable(const Walk *walk, const char *role, GError **error) {
    return fail(error, ERROR_INPUT,
                "%s: segment number %zu has no usable \"%s\"; write it like {\"recording\": "
                "\"take-1\", \"start\": 0, \"end\": 2.5, \"step\": \"stir\"}, or name its member "
                "with --columns %s=NAME",
                walk->file->path, walk->number, role, role);
}

static bool read_time(const Walk *walk, Member member, const char *role, const char *recording,
                      double *seconds, GError **error) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *text = json_is_number(member.value)
                           ? g_ascii_dtostr(number, sizeof number, json_number_value(member.value))
                           : json_string_value(member.value);
    bool frames = text && time_counts_frames(text, member.unit);
    double rate = frames ? segment_file_frame_rate(walk->file, recording) : 0;
    if (frames && rate <= 0)
        return fail(error, ERROR_USAGE,
                    "%s: \"%s\" counts frames; say how many make a second with --rate, if need be "
                    "through `stepwise convert`",
                    walk->file->path, member.key);
    return (text && time_parse(text, member.unit, rate, seconds)) || unusable(walk, role, error);
}

static bool read_confidence(const json_t *value, double *confidence) {
    *confidence = json_is_number(value) ? json_number_value(value) : NAN;
    const char *text = json_string_value(value);
    return !value || json_is_null(value) || json_is_number(value) ||
           (text && (!*text || number_parse(text, confidence)));
}

static bool read_row(Walk *walk, const json_t *object, const char *recording, GError **error) {
    Row members = row_of(object, walk->mapped);
    const json_t *named = member_of(object, walk->mapped, "recording", CSV_RECORDING).value;
    g_autofree char *own = name_new(named), *step = name_new(members.step.value);
    Segment row = {.recording = own ? own : recording ? recording : walk->file->name, .step = step};
    bool lasts = !members.end.value && members.duration.value;
    walk->number++;
    if (!own && (named || (!recording && mapped_column(walk->mapped, "recording"))))
        return unusable(walk, "recording", error);
    if (!step)
        return unusable(walk, "step", error);
    if (!read_time(walk, members.start, "start", row.recording, &row.start, error) ||
        !read_time(walk, lasts ? members.duration : members.end, "end", row.recording, &row.end,
                   error))
        return false;
    if (!read_confidence(json_object_get(object, "confidence"), &row.confidence))
        return unusable(walk, "confidence", error);
    row.end += lasts ? row.start : 0;
    if (walk->number == 1 && (!own || !g_str_equal(members.step.key, "step")))
        segment_file_note(walk->file, "with \"%s\" as step%s", members.step.key,
                          own || recording ? "" : ", and the file's name as recording");
    return segment_file_add(walk->file, walk->segments, row, error);
}

static bool visit(Walk *walk, const json_t *value, const char *recording, GError **error);

static bool holds_rows(const Walk *walk, const json_t *object) {
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)object, key, member) {
        if (is_row(row_of(json_array_get(member, 0), walk->mapped)))
            return true;
    }
    return false;
}

/* Where one item of a list is a segment, all must be. */
static bool visit_list(Walk *walk, const json_t *list, const char *recording, GError **error) {
    bool rows = false;
    for (size_t i = 0; i < json_array_size(list) && !rows; i++)
        rows = is_row(row_of(json_array_get(list, i), walk->mapped)) &&
               !holds_rows(walk, json_array_get(list, i));
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!(rows ? read_row : visit)(walk, json_array_get(list, i), recording, error))
            return false;
    return true;
}

static bool visit_object(Walk *walk, const json_t *object, const char *around, GError **error) {
    g_autofree char *own =
        name_new(member_of(object, walk->mapped, "recording", CSV_RECORDING).value);
    const char *recording = own ? own : around, *tier = walk->file->options.tier;
    const char *key = NULL, *filled = NULL;
    bool has_empty_list = false;
    json_t *member = NULL;
    json_object_foreach((json_t *)object, key, member) {
        Heading words = heading_words(key);
        bool names = !recording && heading_spelling(&words, HOLDERS) < 0;
        size_t before = walk->number;
        if (tier && json_object_get(object, tier) && !g_str_equal(key, tier))
            continue;
        if (!visit(walk, member, names && g_strcmp0(key, tier) != 0 ? key : recording, error))
            return false;
        if (walk->number > before && filled && !names && json_is_array(member))
            return fail(error, ERROR_INPUT,
                        "%s has segments under both \"%s\" and \"%s\"; choose one with `stepwise "
                        "convert --tier NAME`",
                        walk->file->path, filled, key);
        filled = walk->number > before ? key : filled;
        has_empty_list |= json_is_array(member) && json_array_size(member) == 0;
    }
    if (own && !filled && has_empty_list && !is_row(row_of(object, walk->mapped)))
        segment_file_warn(walk->file, "'%s' gives no segment", recording);
    return true;
}

/* Jansson bounds the depth. */
static bool visit(Walk *walk, const json_t *value, const char *recording, GError **error) {
    if (json_is_array(value))
        return visit_list(walk, value, recording, error);
    /* A video's own start, end and class make it no segment, where it holds some. */
    size_t before = walk->number;
    return !json_is_object(value) ||
           (visit_object(walk, value, recording, error) &&
            (walk->number > before || !is_row(row_of(value, walk->mapped)) ||
             read_row(walk, value, recording, error)));
}

bool json_rows_read(const SegmentFile *file, const json_t *root, Segments *segments,
                    GError **error) {
    g_autoptr(GArray) mapped = mapped_columns_new(file->options.text.columns);
    Walk walk = {file, mapped, segments};
    /* Our own output has more lists than this one. */
    const json_t *ours = json_object_get(root, "segments");
    bool only_ours = json_object_get(json_array_get(ours, 0), "recording") ||
                     (json_is_array(ours) && json_array_size(ours) == 0);
    const json_t *rows = only_ours ? ours : root;
    if (only_ours && json_is_segment(json_array_get(ours, 0)))
        walk.mapped = NULL;
    if (!visit(&walk, rows, NULL, error))
        return false;
    return walk.number > 0 || (json_is_array(rows) && json_array_size(rows) == 0) ||
           fail(error, ERROR_INPUT,
                "%s has no objects with a start, an end and a step; name their members with "
                "--columns start=NAME,end=NAME,step=NAME",
                file->path);
}
