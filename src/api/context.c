#include "api/context.h"

#include <stdlib.h>

const char *stw_version(void) {
    return STEPWISE_VERSION;
}

StwContext *stw_context_new(void) {
    StwContext *context = g_new0(StwContext, 1);
    g_mutex_init(&context->job.listening);
    return context;
}

void stw_context_free(StwContext *context) {
    if (!context)
        return;
    g_mutex_clear(&context->job.listening);
    g_free(context->error);
    g_free(context);
}

void stw_context_set_log(StwContext *context, StwLog log, void *user) {
    context->job.log = log;
    context->job.log_user = user;
}

void stw_context_set_progress(StwContext *context, StwProgress progress, void *user) {
    context->job.progress = progress;
    context->job.progress_user = user;
}

void stw_context_cancel(StwContext *context) {
    context->job.cancelled = true;
}

const char *stw_context_error(const StwContext *context) {
    return context && context->error ? context->error : "";
}

StwOptions *stw_options_new(void) {
    StwOptions *options = g_new(StwOptions, 1);
    options->settings = settings_new();
    return options;
}

void stw_options_free(StwOptions *options) {
    if (options)
        settings_free(options->settings);
    g_free(options);
}

void stw_options_set(StwOptions *options, const char *name, const char *value) {
    settings_put(options->settings, name, value);
}

void stw_result_free(StwResult *result) {
    if (!result)
        return;
    json_decref(result->json);
    free(result->json_text);
    g_free(result->document);
    g_free(result);
}

const char *stw_result_json(const StwResult *result) {
    return result->json_text;
}

const char *stw_result_document(const StwResult *result) {
    return result->document;
}

int stw_result_segment(const StwResult *result, size_t index, StwSegment *segment) {
    const json_t *row = json_array_get(json_object_get(result->json, "segments"), index);
    if (row)
        *segment = (StwSegment){json_get_text(row, "recording"), json_get_number(row, "start"),
                                json_get_number(row, "end"), json_get_text(row, "step"),
                                json_get_number(row, "confidence")};
    return row != NULL;
}
