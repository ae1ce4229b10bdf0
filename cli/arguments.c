#include "arguments.h"

#include <stdio.h>
#include <string.h>

/* One of the library's options, and what the command line gave for it. */
typedef struct {
    StwOptionInfo info;
    char *help;
    char **values;
    gboolean on;
} Flag;

static void flag_clear(void *data) {
    Flag *flag = data;
    g_free(flag->help);
    g_strfreev(flag->values);
}

static bool is_tuning(const StwOptionInfo *info) {
    return strchr(info->name, '.') != NULL;
}

static GArray *flags_new(const CliCommand *command) {
    GArray *flags = g_array_new(false, true, sizeof(Flag));
    g_array_set_clear_func(flags, flag_clear);
    StwOptionInfo info;
    for (size_t i = 0; stw_option_info(command->name, i, &info); i++) {
        if (is_tuning(&info))
            continue;
        bool tell = info.value && info.fallback && !g_str_equal(info.fallback, "default");
        Flag flag = {info, tell ? g_strdup_printf("%s (default %s)", info.help, info.fallback)
                                : g_strdup(info.help)};
        g_array_append_val(flags, flag);
    }
    return flags;
}

static void add_entry(GOptionContext *parser, GOptionEntry entry) {
    g_option_context_add_main_entries(parser, (GOptionEntry[]){entry, {0}}, NULL);
}

/* Values are taken as file names, since GLib then passes their bytes through in any locale. */
static void add_flag(GOptionContext *parser, Flag *flag) {
    const StwOptionInfo *info = &flag->info;
    char letter = g_str_equal(info->name, "output") ? 'o' : 0;
    if (info->value)
        add_entry(parser, (GOptionEntry){info->name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                         &flag->values, flag->help, info->value});
    else
        add_entry(parser,
                  (GOptionEntry){info->name, 0, 0, G_OPTION_ARG_NONE, &flag->on, flag->help});
}

static GOptionContext *parser_new(const CliCommand *command, GArray *flags, Arguments *parsed,
                                  char ***assignments) {
    GOptionContext *parser = g_option_context_new(command->arguments);
    g_autofree char *summary =
        g_strconcat(command->summary, command->details ? "\n\n" : NULL, command->details, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, NULL);
    g_option_context_set_summary(parser, summary);
    g_option_context_set_description(parser, example);
    if (command->required_output)
        add_entry(parser, (GOptionEntry){"output", 'o', 0, G_OPTION_ARG_FILENAME, &parsed->output,
                                         "Where to write (required)", command->required_output});
    for (guint i = 0; i < flags->len; i++)
        add_flag(parser, &g_array_index(flags, Flag, i));
    const GOptionEntry everywhere[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, assignments, "Change any setting", "NAME=VALUE"},
        {"help-settings", 0, 0, G_OPTION_ARG_NONE, &parsed->help_settings, "List the settings"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &parsed->json, "Print the result as JSON"},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &parsed->quiet, "Show no progress, only warnings"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &parsed->arguments},
        {0},
    };
    g_option_context_add_main_entries(parser, everywhere, NULL);
    return parser;
}

#define usage_error(error, ...) (g_set_error(error, G_OPTION_ERROR, 0, __VA_ARGS__), false)

static bool check_count(const Arguments *parsed, const CliCommand *command, GError **error) {
    int count = (int)g_strv_length(parsed->arguments);
    if (count > command->most && strpbrk(parsed->arguments[command->most], "@="))
        return usage_error(error, "there is one argument too many"); /* it may hold a password */
    if (count > command->most)
        return usage_error(error, "'%s' is one argument too many",
                           parsed->arguments[command->most]);
    if (count < command->least)
        return usage_error(error, "an argument is missing");
    if (command->required_output && !parsed->output)
        return usage_error(error, "-o %s is missing", command->required_output);
    return true;
}

static void give(Arguments *parsed, StwOptions *options, const char *name, const char *value) {
    stw_options_set(options, name, value);
    g_hash_table_insert(parsed->given, g_strdup(name), g_strdup(value));
}

/* Of a flag that is repeated, streams add up, and otherwise the last holds. NULL if not given. */
static char *flag_value_new(const Flag *flag) {
    if (!flag->values)
        return g_strdup(flag->on ? "true" : NULL);
    if (g_str_equal(flag->info.name, "camera") || g_str_equal(flag->info.name, "streams"))
        return g_strjoinv(",", flag->values);
    return g_strdup(flag->values[g_strv_length(flag->values) - 1]);
}

bool arguments_parse(Arguments *parsed, const CliCommand *command, int argc, char **argv,
                     StwOptions *options, GError **error) {
    g_autoptr(GArray) flags = flags_new(command);
    g_auto(GStrv) assignments = NULL;
    g_autoptr(GOptionContext) parser = parser_new(command, flags, parsed, &assignments);
    if (!g_option_context_parse(parser, &argc, &argv, error))
        return false;
    if (!parsed->arguments)
        parsed->arguments = g_new0(char *, 1);
    parsed->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char **each = assignments; each && *each; each++) {
        char *equals = strchr(*each, '=');
        if (!equals)
            return usage_error(error, "--set takes NAME=VALUE, not '%s'", *each);
        *equals = '\0';
        give(parsed, options, *each, equals + 1);
    }
    for (guint i = 0; i < flags->len; i++) {
        const Flag *flag = &g_array_index(flags, Flag, i);
        g_autofree char *value = flag_value_new(flag);
        if (value)
            give(parsed, options, flag->info.name, value);
        if (value && g_str_equal(flag->info.name, "output"))
            parsed->output = g_strdup(value);
    }
    return parsed->help_settings || check_count(parsed, command, error);
}

void arguments_clear(Arguments *parsed) {
    g_strfreev(parsed->arguments);
    g_clear_pointer(&parsed->given, g_hash_table_unref);
    g_free(parsed->output);
}

void print_settings(const CliCommand *command) {
    printf("Settings of `stepwise %s`, for --set NAME=VALUE, with their defaults:\n\n",
           command->name);
    StwOptionInfo info;
    for (size_t i = 0; stw_option_info(command->name, i, &info); i++) {
        const char *unset = info.value ? "-" : "false";
        printf("  %-28s %-10s %s", info.name, info.fallback ? info.fallback : unset, info.help);
        printf(info.value && strchr(info.value, '|') ? " (%s)\n" : "\n", info.value);
    }
}
