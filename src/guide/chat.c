#include "guide/chat.h"

#include "base/curl.h"

#include <string.h>

enum { LONGEST_REPLY = 1 << 20, LONGEST_QUOTE = 200 };
/* Enough for a model that thinks aloud before its two sentences. */
enum { MOST_TOKENS = 2000 };
#define COMPLETIONS "/chat/completions"

static char *completions_path_new(const char *path) {
    int length = (int)strlen(path) - g_str_has_suffix(path, "/");
    g_autofree char *trimmed = g_strndup(path, length);
    if (g_str_has_suffix(trimmed, COMPLETIONS))
        return g_steal_pointer(&trimmed);
    return g_strconcat(length ? trimmed : "/v1", COMPLETIONS, NULL);
}

bool endpoint_init(Endpoint *endpoint, const char *address, const char *model, double timeout,
                   GError **error) {
    g_autoptr(GUri) uri = g_uri_parse(address, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "", *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || !(g_str_equal(scheme, "http") || g_str_equal(scheme, "https")))
        return fail(error, ERROR_USAGE,
                    "--endpoint is no http or https address; give one like "
                    "http://localhost:8080/v1");
    const char *key = g_getenv(API_KEY_VARIABLE);
    for (const char *at = key; at && *at; at++)
        if (!g_ascii_isgraph(*at))
            return fail(error, ERROR_USAGE,
                        API_KEY_VARIABLE " holds a space or a line break; set it to the key alone");
    g_autofree char *path = completions_path_new(g_uri_get_path(uri));
    int port = g_uri_get_port(uri);
    *endpoint = (Endpoint){
        .url = g_uri_join(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(uri), host, port, path,
                          g_uri_get_query(uri), NULL),
        .shown = g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, port, path, NULL, NULL),
        .local = g_strv_contains((const char *[]){"localhost", "127.0.0.1", "::1", NULL}, host),
        .key = key && *key ? key : NULL,
        .model = model,
        .timeout = timeout,
    };
    return true;
}

void endpoint_clear(Endpoint *endpoint) {
    g_free(endpoint->url);
    g_free(endpoint->shown);
}

static size_t receive(char *bytes, size_t one G_GNUC_UNUSED, size_t count, void *user) {
    GString *reply = user;
    g_string_append_len(reply, bytes, (gssize)count);
    return reply->len <= LONGEST_REPLY ? count : 0;
}

static int is_cancelled(void *job, curl_off_t total G_GNUC_UNUSED, curl_off_t done G_GNUC_UNUSED,
                        curl_off_t total_up G_GNUC_UNUSED, curl_off_t done_up G_GNUC_UNUSED) {
    return !job_progress(job, NULL, 0, 0, NULL);
}

/* Redirects are not followed, so the pictures go only where the user said. */
static CURLcode post(const Endpoint *endpoint, const char *body, GString *reply, long *status,
                     Job *job) {
    g_autoptr(CURL) curl = curl_handle_new();
    if (!curl)
        return CURLE_FAILED_INIT;
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Expect:");
    curl_easy_setopt(curl, CURLOPT_URL, endpoint->url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "stepwise");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    if (endpoint->key) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, endpoint->key);
    }
    if (endpoint->local)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, lround(endpoint->timeout * 1000));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_cancelled);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, job);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    curl_slist_free_all(headers);
    return code;
}

/* The start of a stranger's text, on one line and without the key, which servers like to repeat. */
static char *quote_new(const Endpoint *endpoint, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) whole = g_string_new(valid);
    if (endpoint->key)
        g_string_replace(whole, endpoint->key, "[the key]", 0);
    GString *quote = g_string_new("");
    for (const char *at = whole->str; *at && quote->len < LONGEST_QUOTE; at = g_utf8_next_char(at))
        g_string_append_unichar(quote,
                                g_unichar_iscntrl(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at));
    return g_strstrip(g_string_free(quote, false));
}

static bool check_transfer(const Endpoint *endpoint, CURLcode code, Job *job, GError **error) {
    if (!job_progress(job, NULL, 0, 0, error))
        return false;
    if (code == CURLE_OPERATION_TIMEDOUT)
        return fail(error, ERROR_NETWORK,
                    "%s gave no answer in %g s; raise --timeout, or send fewer --pictures",
                    endpoint->shown, endpoint->timeout);
    if (code == CURLE_WRITE_ERROR)
        return fail(error, ERROR_NETWORK, "%s answered with more than %d bytes; check --endpoint",
                    endpoint->shown, LONGEST_REPLY);
    return code == CURLE_OK ||
           fail(error, ERROR_NETWORK, "%s: %s; check --endpoint, and that its server is running",
                endpoint->shown, curl_easy_strerror(code));
}

static bool check_status(const Endpoint *endpoint, long status, const json_t *reply,
                         const char *text, GError **error) {
    if (status / 100 == 2)
        return true;
    const char *message = json_get_text(json_object_get(reply, "error"), "message");
    g_autofree char *quote = quote_new(endpoint, message ? message : text);
    const char *way_out = status == 401 || status == 403 ? "put its key in " API_KEY_VARIABLE
                          : status / 100 == 3 ? "give the address that it leads to as --endpoint"
                          : status == 429     ? "try again later"
                                              : "check --endpoint, and that --model reads pictures";
    return fail(error, ERROR_NETWORK, "%s answered with status %ld (%s); %s", endpoint->shown,
                status, *quote ? quote : "no reason given", way_out);
}

/* Models often put words or a code fence around their object. */
static json_t *answer_new(const Endpoint *endpoint, const json_t *reply, const char *text,
                          GError **error) {
    const json_t *choice = json_array_get(json_object_get(reply, "choices"), 0);
    const char *content = json_get_text(json_object_get(choice, "message"), "content");
    const char *start = content ? strchr(content, '{') : NULL;
    json_t *answer = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    if (answer)
        return answer;
    g_autofree char *quote = quote_new(endpoint, content ? content : text);
    g_set_error(error, STEPWISE_ERROR, ERROR_NETWORK,
                content
                    ? "%s did not answer in JSON, as it was asked to (\"%s\"); try another --model"
                    : "%s did not answer with a chat completion (\"%s\"); check --endpoint",
                endpoint->shown, quote);
    return NULL;
}

json_t *endpoint_ask(const Endpoint *endpoint, json_t *content, json_t *schema, Job *job,
                     GError **error) {
    g_autoptr(json_t) request =
        json_pack("{so si si s[{ss sO}] s{ss s{ss sb sO}}}", "model", json_text(endpoint->model),
                  "temperature", 0, "max_tokens", MOST_TOKENS, "messages", "role", "user",
                  "content", content, "response_format", "type", "json_schema", "json_schema",
                  "name", "answer", "strict", true, "schema", schema);
    g_autofree char *body = json_dumps(request, JSON_COMPACT);
    g_autoptr(GString) text = g_string_new("");
    long status = 0;
    CURLcode code = body ? post(endpoint, body, text, &status, job) : CURLE_OUT_OF_MEMORY;
    g_autoptr(json_t) reply = json_loadb(text->str, text->len, 0, NULL);
    if (!check_transfer(endpoint, code, job, error) ||
        !check_status(endpoint, status, reply, text->str, error))
        return NULL;
    return answer_new(endpoint, reply, text->str, error);
}
