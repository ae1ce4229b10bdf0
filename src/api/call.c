#include "api/call.h"

#include "api/context.h"
#include "api/overwriting.h"
#include "base/limits.h"
#include "base/locale.h"
#include "features/cache_upkeep.h"
#include "features/store.h"
#include "formats/text_options.h"
#include "math/linear.h"

static const Command *const COMMANDS[] = {
    &learn_command,     &relearn_command,   &ask_command,           &segment_command,
    &rename_command,    &graph_command,     &report_command,        &check_command,
    &align_command,     &find_command,      &train_planner_command, &plan_command,
    &walk_command,      &features_command,  &convert_command,       &eval_steps_command,
    &eval_plan_command, &eval_walk_command, &demo_command,          &edit_command,
    &guide_command,     &describe_command,  &curate_command,        &annotate_command,
    &cache_command,     &watch_command,     &level_command,
};

static const Setting common_settings[] = {
    {"threads", SETTING_INT, NULL, "N", "Threads to use; every core if not given", 1,
     LIMIT_THREADS},
    {0},
};

static GPtrArray *tables_of(const Command *command) {
    GPtrArray *tables = g_ptr_array_new();
    if (command->list_settings)
        command->list_settings(tables);
    add_settings(tables, common_settings);
    return tables;
}

int stw_option_info(const char *command, size_t index, StwOptionInfo *info) {
    g_autoptr(GPtrArray) tables = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS) && !tables; i++)
        if (g_strcmp0(COMMANDS[i]->name, command) == 0)
            tables = tables_of(COMMANDS[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; tables && i < tables->len; i++) {
        for (const Setting *setting = tables->pdata[i]; setting && setting->name; setting++) {
            if (!g_hash_table_add(seen, (char *)setting->name) || index-- > 0)
                continue;
            const char *value = setting->value ? setting->value : "VALUE";
            *info = (StwOptionInfo){setting->name, setting->kind == SETTING_FLAG ? NULL : value,
                                    setting->fallback, setting->help};
            return 1;
        }
    }
    return 0;
}

static bool is_blank(const char *text) {
    return !text || !*text;
}

static bool check_arguments(const Command *command, const Call *call, GError **error) {
    if (command->needs & NEEDS_PROCEDURE && is_blank(call->procedure))
        return fail(error, ERROR_USAGE, "%s needs a procedure; name its folder", command->name);
    if (command->needs & NEEDS_INPUTS && !call->inputs[0])
        return fail(error, ERROR_USAGE, "%s needs recordings; name a file, a folder or a list",
                    command->name);
    if ((command->needs & NEEDS_FIRST && is_blank(call->first)) ||
        (command->needs & NEEDS_SECOND && is_blank(call->second)))
        return fail(error, ERROR_USAGE, "an argument of %s is empty; see `stepwise %s --help`",
                    command->name, command->name);
    /* An address is not repeated, since it may hold a password. */
    for (const char *const *input = call->inputs; *input; input++)
        if (strstr(*input, "://") && !g_file_test(*input, G_FILE_TEST_EXISTS))
            return fail(error, ERROR_USAGE,
                        "%s reads files, and was given an address; record it first, or follow it "
                        "with `stepwise watch`",
                        command->name);
    return true;
}

static bool check_settings(const Command *command, Settings *settings, GError **error) {
    g_autoptr(GPtrArray) tables = tables_of(command);
    for (guint i = 0; i < tables->len; i++)
        if (!settings_declare(settings, tables->pdata[i], error))
            return false;
    return settings_check_names(settings, error) &&
           text_options_check(text_options_from(settings), error);
}

static bool take_result(Call *call, StwResult **result, GError **error) {
    if (!call->json)
        call->json = json_object();
    char *text = json_dumps(call->json, JSON_DIGITS);
    if (!text)
        return fail(error, ERROR_MEMORY, "out of memory for the result; split the work");
    *result = g_new(StwResult, 1);
    **result = (StwResult){g_steal_pointer(&call->json), text, g_steal_pointer(&call->document)};
    return true;
}

/* Any command that reads recordings may use the cache, and keeps its entries from being pruned. */
static Claim enter_cache(const Command *command, const Settings *settings) {
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    if (command->list_settings)
        command->list_settings(tables);
    if (!g_ptr_array_find(tables, input_settings, NULL))
        return (Claim){0};
    g_autofree char *cache = cache_folder_new(settings_text(settings, "cache"));
    return cache_enter(cache);
}

static bool run_checked(const Command *command, Call *call, StwResult **result, GError **error) {
    if (!check_arguments(command, call, error) || !check_settings(command, call->settings, error) ||
        !overwriting_check(command, call, error))
        return false;
    g_auto(Claim) running = enter_cache(command, call->settings);
    g_auto(SerialBlas) serial = serial_blas_begin();
    call->job->threads = settings_given(call->settings, "threads")
                             ? settings_int(call->settings, "threads")
                             : serial.threads;
    return job_progress(call->job, NULL, 0, 0, error) && command->run(call, error) &&
           (!result || take_result(call, result, error));
}

StwStatus command_run(const Command *command, Call call, StwContext *context,
                      const StwOptions *options, StwResult **result) {
    static const char *const no_inputs[] = {NULL};
    if (result)
        *result = NULL;
    if (!context)
        return STW_ERROR_USAGE;
    g_autoptr(Settings) settings = options ? settings_copy(options->settings) : settings_new();
    call.inputs = call.inputs ? call.inputs : no_inputs;
    call.job = &context->job;
    call.settings = settings;

    g_auto(PlainLocale) locale = plain_locale_enter();
    g_autoptr(GError) error = NULL;
    bool done = run_checked(command, &call, result, &error);

    json_decref(call.json);
    g_free(call.document);
    context->job.cancelled = false;
    g_clear_pointer(&context->error, g_free);
    if (done)
        return STW_OK;
    context->error = g_utf8_make_valid(error ? error->message : "failed with no reason given", -1);
    return error && error->domain == STEPWISE_ERROR ? (StwStatus)error->code : STW_ERROR_IO;
}
