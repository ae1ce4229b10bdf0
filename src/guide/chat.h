/* Asking a model behind an OpenAI-compatible endpoint. */
#pragma once

#include "base/job.h"
#include "base/json.h"

#define API_KEY_VARIABLE "STEPWISE_API_KEY"

typedef struct {
    char *url;   /* of its chat completions */
    char *shown; /* the same without a password or a query, for messages */
    bool local;
    const char *key; /* or NULL */
    const char *model;
    double timeout; /* seconds for one answer */
} Endpoint;

/* address may be the server's, its /v1, or its chat completions'. Nothing is sent yet. */
bool endpoint_init(Endpoint *endpoint, const char *address, const char *model, double timeout,
                   GError **error);
void endpoint_clear(Endpoint *endpoint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Endpoint, endpoint_clear)

/* Sends one message, whose content is a list of parts, and returns the JSON object that the model
 * answers with. The schema is a wish: the caller checks the answer. */
json_t *endpoint_ask(const Endpoint *endpoint, json_t *content, json_t *schema, Job *job,
                     GError **error);
