#include "command.h"
#include "print.h"

#include <stdio.h>

static StwStatus run(const Invocation *invocation, StwResult **result) {
    return stw_cache(invocation->context, invocation->options, result);
}

static Short size_text(const json_t *tally) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = number_at(tally, "bytes");
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        size /= 1000;
    Short text;
    g_snprintf(text.text, sizeof text.text, "%.3g %s", size, units[unit]);
    return text;
}

static void print_line(const json_t *tallies, const char *key, const char *what) {
    const json_t *tally = json_object_get(tallies, key);
    if (number_at(tally, "entries") > 0)
        printf("  %8s  %s\n", size_text(tally).text, what);
}

static void print(const json_t *result, const Invocation *invocation G_GNUC_UNUSED) {
    const json_t *removed = json_object_get(result, "removed");
    const json_t *in_use = json_object_get(result, "in_use");
    if (removed)
        printf("Removed %s.\n", size_text(removed).text);
    if (number_at(in_use, "entries") > 0)
        printf("Kept %s that a running job may need.\n", size_text(in_use).text);
    if (number_at(result, "entries") == 0) {
        printf("%s holds nothing.\n", text_at(result, "folder"));
        return;
    }
    const json_t *kinds = json_object_get(result, "kinds");
    const json_t *used = json_object_get(result, "last_used");
    printf("%s holds %s:\n", text_at(result, "folder"), size_text(result).text);
    print_line(kinds, "features", "features and thumbnails");
    print_line(kinds, "tables", "states and actions of LeRobot data sets");
    print_line(kinds, "notes", "notes on videos");
    print_line(kinds, "unfinished", "unfinished files");
    puts("Last used:");
    print_line(used, "day", "within a day");
    print_line(used, "week", "1 to 7 days ago");
    print_line(used, "month", "7 to 30 days ago");
    print_line(used, "earlier", "earlier");
}

const CliCommand cache_cli = {
    .name = "cache",
    .arguments = "",
    .summary = "Show what the cache of features holds, or prune it",
    .details = "Pruning is safe beside running jobs, and no procedure depends on the cache.",
    .example = "stepwise cache --prune 5G",
    .run = run,
    .print = print,
};
