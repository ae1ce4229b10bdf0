#include "guide/describe.h"

#include "api/call.h"
#include "api/saving.h"
#include "procedure/names.h"

static const Setting describe_settings[] = {
    {"endpoint", SETTING_TEXT, NULL, "URL",
     "An OpenAI-compatible server, such as http://localhost:8080/v1 (required)"},
    {"model", SETTING_TEXT, NULL, "NAME", "One of its models that reads pictures (required)"},
    {"task", SETTING_TEXT, NULL, "TEXT", "A few words on what is being done, for the model"},
    {"pictures", SETTING_INT, "3", "N", "Pictures to send of each step", 1, 16},
    {"timeout", SETTING_REAL, "120", "SECONDS", "How long to wait for each answer", 0.1, 86400},
    {"dry-run", SETTING_FLAG, NULL, NULL, "Say what would be sent, and send nothing"},
    {"accept", SETTING_FLAG, NULL, NULL,
     "Give the suggestions to the steps that you have not named"},
    {"accept-descriptions", SETTING_FLAG, NULL, NULL,
     "Give the descriptions to all steps that have none"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, describe_settings);
}

/* Adds to the entry's "accepted" the members that its step took. */
static bool accept_one(Procedure *procedure, json_t *entry, const Settings *settings,
                       GError **error) {
    int index = task_graph_find(procedure->graph, json_get_text(entry, "step"));
    if (index < 0) /* it was renamed while the model answered */
        return true;
    Step *step = task_graph_step(procedure->graph, index);
    json_t *accepted = json_object_get(entry, "accepted");
    const char *name = json_get_text(entry, "name");
    bool open = settings_flag(settings, "accept") && step_name_is_made_up(step->name),
         merged = false;
    if (open && task_graph_find(procedure->graph, name) < 0) {
        if (!procedure_rename(procedure, json_get_text(entry, "step"), name, &merged, error))
            return false;
        json_array_append_new(accepted, json_string("name"));
    }
    if ((open || settings_flag(settings, "accept-descriptions")) && !step->notes.description) {
        step->notes.description = g_strdup(json_get_text(entry, "description"));
        json_array_append_new(accepted, json_string("description"));
    }
    return true;
}

/* The procedure is opened again, so that it is not locked while the model answers. */
static bool accept_all(Call *call, GError **error) {
    g_autoptr(Procedure) procedure = procedure_open(call->procedure, PROCEDURE_UPDATE, error);
    if (!procedure)
        return false;
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach(json_object_get(call->json, "steps"), index, entry) {
        json_object_set_new(entry, "accepted", json_array());
        if (!accept_one(procedure, entry, call->settings, error))
            return false;
    }
    return save_with_report(procedure, call->job, error);
}

static bool run(Call *call, GError **error) {
    const Settings *settings = call->settings;
    const char *address = settings_text(settings, "endpoint"),
               *model = settings_text(settings, "model");
    if (!address || !model)
        return fail(error, ERROR_USAGE,
                    "describe sends pictures only where you say; give --endpoint URL and --model "
                    "NAME, such as --endpoint http://localhost:11434/v1 for Ollama");
    g_auto(Endpoint) endpoint = {0};
    if (!endpoint_init(&endpoint, address, model, settings_real(settings, "timeout"), error))
        return false;
    g_autoptr(Procedure) procedure = procedure_open(call->procedure, PROCEDURE_READ, error);
    DescribeOptions options = {settings_int(settings, "pictures"), settings_text(settings, "task"),
                               settings_flag(settings, "dry-run")};
    call->json = procedure ? describe_steps(procedure, &endpoint, options, call->job, error) : NULL;
    bool accepts =
        settings_flag(settings, "accept") || settings_flag(settings, "accept-descriptions");
    return call->json && (!accepts || options.dry_run || accept_all(call, error));
}

const Command describe_command = {"describe", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_describe(StwContext *context, const char *procedure, const StwOptions *options,
                       StwResult **result) {
    return command_run(&describe_command, (Call){.procedure = procedure}, context, options, result);
}
