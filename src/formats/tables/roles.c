#include "formats/tables/roles.h"

#include <string.h>

#define TIMES                                                                                      \
    "time|timestamp|timestamps|times|date time|timecode|elapsed|elapsed time|time "                \
    "elapsed|seconds elapsed|"                                                                     \
    "epoch time|unix time|unix timestamp|system time|sample time|relative time|rel time|"          \
    "field header stamp|header stamp|stamp|zeit|temps|tiempo|tempo|tijd|tid|czas|"                 \
    "\u65f6\u95f4|\u6642\u9593"
#define TIME_WORDS                                                                                 \
    "time|timestamp|timestamps|stamp|elapsed|epoch|clock|uptime|utc|date|ts|pts|ticks|"            \
    "zeitstempel"
#define FRAMES                                                                                     \
    "frame|frames|frame idx|frame index|frame id|frame number|frame num|frame no|frame nr|"        \
    "frame count|frame counter|image index|coords|fnum"
#define INDEXES                                                                                    \
    "index|idx|unnamed 0|row|sample|samples|sample index|sample number|sample no|sample count|"    \
    "sample id|seq|sequence|sequence number|field header seq|header seq|counter|packet counter|"   \
    "packet|no|nr|timestep"
#define TRACKS                                                                                     \
    "track|track id|track index|instance|instance id|individual|animal|animal id|person|"          \
    "person id|face|face id|object|object id|body id|hand|sensor|sensor id|device|device id|"      \
    "particle|marker|joint|keypoint|landmark|bodypart|channel"
#define IDS                                                                                        \
    "subject|participant|user|trial|session|run|take|recording|episode|episode index|task|"        \
    "task index|label|labels|class|activity|step|sub frame|track|track index|"                     \
    "instance|individual|animal|person|face|particle|sensor"

bool heading_names_tracks(const char *text) {
    Heading heading = heading_parse(text);
    return heading_spelling(&heading, TRACKS) >= 0;
}

char *column_label_new(const TableLayout *layout, int column) {
    const char *name = layout->columns[column].name;
    return *name ? g_strdup_printf("'%s'", name) : g_strdup_printf("column %d", column + 1);
}

static ColumnUse use_by_heading(const TableColumn *column, bool first) {
    const char *text = column->heading;
    Heading heading = heading_parse(text);
    TimeUnit unit = heading.unit ? heading.unit : column->unit, alone = time_unit_parse(text);
    Heading whole = heading_words(text);
    if (heading_spelling(&whole, FRAMES) >= 0)
        return (ColumnUse){ROLE_FRAME, UNIT_FRAMES};
    if (!first && heading_has_word(&whole, "nsec|nsecs|nanosec") &&
        !heading_has_word(&whole, "time|timestamp"))
        return (ColumnUse){ROLE_NANOSECONDS};
    if (heading_spelling(&heading, TIMES) >= 0 || (first && g_str_equal(text, "t")))
        return (ColumnUse){unit == UNIT_FRAMES ? ROLE_FRAME : ROLE_TIME,
                           unit == UNIT_OTHER ? UNIT_UNSTATED : unit};
    if (heading_spelling(&heading, INDEXES) >= 0 || (first && !*whole.words))
        return (ColumnUse){ROLE_INDEX, UNIT_FRAMES};
    if (heading_spelling(&whole, IDS) >= 0 || g_str_equal(heading.words, "id") ||
        g_str_has_suffix(heading.words, " id"))
        return (ColumnUse){ROLE_ID};
    bool is_unit = alone > UNIT_UNSTATED && alone < UNIT_FRAMES && (first || strlen(text) > 3);
    bool is_t = g_str_equal(heading.words, "t") && (first || *text == 't' || unit);
    bool in_time = unit > UNIT_UNSTATED && unit < UNIT_FRAMES && strpbrk(text, "([");
    if (unit != UNIT_OTHER &&
        (is_unit || is_t || in_time || heading_has_word(&heading, TIME_WORDS)))
        return (ColumnUse){ROLE_TIME_IF_RISING, is_unit ? alone : unit};
    return (ColumnUse){ROLE_FEATURE};
}

ColumnUse heading_use(const char *heading, bool first) {
    return use_by_heading(&(TableColumn){.heading = (char *)heading}, first);
}

static ColumnUse use_by_position(const TableLayout *layout, int column, int features) {
    static const char *const indexes[] = {"",  "unnamed: 0", "index",     "frame",
                                          "t", "time",       "timestamp", NULL};
    if (column == 0 && layout->width != features && layout->first_above &&
        g_strv_contains(indexes, layout->first_above))
        return (ColumnUse){ROLE_SKIPPED};
    return (ColumnUse){layout->columns[column].kind > CELL_NUMBER ? ROLE_TEXT : ROLE_FEATURE};
}

static ColumnUse usual_use(const TableLayout *layout, int index) {
    const TableColumn *column = &layout->columns[index];
    ColumnUse use = layout->headed ? use_by_heading(column, index == 0) : (ColumnUse){ROLE_FEATURE};
    if (column->kind == CELL_TEXT && use.role != ROLE_TIME)
        return (ColumnUse){ROLE_TEXT};
    if ((column->kind == CELL_CLOCK || column->kind == CELL_DATE) && use.role != ROLE_TIME)
        return (ColumnUse){ROLE_TIME_IF_RISING};
    return use;
}

static void apply_mapping(ColumnUse *use, const TableColumn *column, int index,
                          const GArray *mapped) {
    for (guint i = 0; i < mapped->len; i++) {
        const MappedColumn *entry = &g_array_index(mapped, MappedColumn, i);
        bool wild = strchr(entry->heading, '*');
        if (entry->number ? entry->number != index + 1
            : wild        ? !g_pattern_match_simple(entry->heading, column->name)
                          : !headings_equal(entry->heading, column->name))
            continue;
        TimeUnit unit = entry->unit ? entry->unit : heading_parse(column->heading).unit;
        unit = unit && unit != UNIT_OTHER ? unit : use->unit;
        if (g_str_equal(entry->role, "time"))
            *use = (ColumnUse){ROLE_NAMED_TIME, unit};
        else if (g_str_equal(entry->role, "skip"))
            use->role = ROLE_SKIPPED;
        else if (g_str_equal(entry->role, "keep"))
            use->role = ROLE_FEATURE;
    }
}

ColumnUse *column_uses_new(const TableLayout *layout, TextTableOptions options) {
    g_autoptr(GArray) mapped = mapped_columns_new(options.text.columns);
    ColumnUse *uses = g_new(ColumnUse, layout->width);
    for (int i = 0; i < layout->width; i++) {
        uses[i] = options.by_position ? use_by_position(layout, i, options.features)
                                      : usual_use(layout, i);
        if (!options.by_position)
            apply_mapping(&uses[i], &layout->columns[i], i, mapped);
    }
    return uses;
}
