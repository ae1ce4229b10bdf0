#include "features/hub_request.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    CONNECT_SECONDS = 30,
    SILENT_SECONDS = 120, /* a mirror may fetch the whole file before it answers */
    MOST_REDIRECTS = 10,
    MOST_TRIES = 5, /* in a row that bring nothing */
    LONGEST_WAIT = 60,
    WAKINGS = 20, /* a second, to see whether the user has cancelled */
};
static const double FIRST_WAIT = 0.25;

const char *hub_first_variable(const char *const *names) {
    for (; *names; names++)
        if (g_getenv(*names) && *g_getenv(*names))
            return g_getenv(*names);
    return NULL;
}

typedef struct {
    Transfer *transfer;
    CURL *curl;
    bool resuming; /* until the first bytes come */
} Exchange;

static size_t receive(char *bytes, size_t one, size_t count, void *user) {
    Exchange *exchange = user;
    Transfer *transfer = exchange->transfer;
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &transfer->status);
    if (transfer->status / 100 == 3)
        return count;
    /* A server that knows no ranges sends all of it again. */
    if (exchange->resuming && transfer->status == 200) {
        transfer->have = 0;
        if (fflush(transfer->out) != 0 || ftruncate(fileno(transfer->out), 0) != 0) {
            transfer->write_fault = errno;
            return 0;
        }
    }
    exchange->resuming = false;
    transfer->have += (int64_t)count;
    if (transfer->have > transfer->size)
        return 0;
    size_t written = fwrite(bytes, one, count, transfer->out);
    transfer->write_fault = written == count ? 0 : errno;
    return written;
}

static int show_progress(void *user, curl_off_t total G_GNUC_UNUSED, curl_off_t done G_GNUC_UNUSED,
                         curl_off_t total_up G_GNUC_UNUSED, curl_off_t done_up G_GNUC_UNUSED) {
    const Transfer *transfer = user;
    return !job_progress(transfer->job, transfer->stage,
                         (double)MIN(transfer->have, transfer->size), (double)transfer->size, NULL);
}

/* libcurl itself reads none of the variables that name trusted certificates. */
static void trust_certificates(CURL *curl) {
    const char *bundle = hub_variable("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE");
    const char *folder = hub_variable("SSL_CERT_DIR");
    if (bundle && g_file_test(bundle, G_FILE_TEST_IS_DIR))
        folder = bundle;
    else if (bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
    if (folder)
        curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
}

typedef struct {
    CURLcode code;
    char *elsewhere; /* where a redirect leads, or NULL */
    curl_off_t retry_after;
} Answer;

static Answer ask(const char *url, const char *token, Transfer *transfer) {
    g_autoptr(CURL) curl = curl_handle_new();
    if (!curl)
        return (Answer){CURLE_FAILED_INIT};
    Exchange exchange = {transfer, curl, transfer->have > 0};
    g_autofree char *range = g_strdup_printf("%" PRId64 "-", transfer->have);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "stepwise");
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_RANGE, transfer->have > 0 ? range : NULL);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, show_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->message);
    if (token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token);
    }
    trust_certificates(curl);
    Answer answer = {curl_easy_perform(curl)};
    char *elsewhere = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &answer.retry_after);
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &elsewhere);
    answer.elsewhere = g_strdup(elsewhere);
    return answer;
}

/* Redirects are followed here, so that the token goes with the first request and no other. */
static Answer follow(const char *url, const char *token, Transfer *transfer) {
    Answer answer = ask(url, token, transfer);
    for (int redirects = 0; answer.elsewhere; redirects++) {
        g_autofree char *next = answer.elsewhere;
        const char *scheme = g_uri_peek_scheme(next);
        if (g_strcmp0(scheme, "https") != 0 && g_strcmp0(scheme, "http") != 0)
            return (Answer){CURLE_UNSUPPORTED_PROTOCOL};
        if (redirects == MOST_REDIRECTS)
            return (Answer){CURLE_TOO_MANY_REDIRECTS};
        answer = ask(next, NULL, transfer);
    }
    return answer;
}

static bool may_pass(CURLcode code, long status) {
    if (code == CURLE_HTTP_RETURNED_ERROR)
        return status == 408 || status == 429 || status >= 500;
    return code == CURLE_COULDNT_CONNECT || code == CURLE_PARTIAL_FILE ||
           code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
           code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM || code == CURLE_SSL_CONNECT_ERROR;
}

static bool wait_seconds(Job *job, double seconds) {
    for (int i = 0; i < seconds * WAKINGS; i++) {
        if (!job_progress(job, NULL, 0, 0, NULL))
            return false;
        g_usleep(G_USEC_PER_SEC / WAKINGS);
    }
    return true;
}

CURLcode hub_request(const char *url, Transfer *transfer) {
    g_autofree char *token = g_strdup(hub_variable("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"));
    if (token && (!*g_strstrip(token) || strpbrk(token, "\r\n")))
        g_clear_pointer(&token, g_free);
    int64_t most = transfer->have;
    for (int tries = 1;; tries++) {
        Answer answer = follow(url, token, transfer);
        /* The model is public, so a token that has expired need not stand in the way. */
        if (token && (transfer->status == 401 || transfer->status == 403)) {
            g_clear_pointer(&token, g_free);
            continue;
        }
        bool gained = transfer->have > most;
        most = MAX(most, transfer->have);
        tries = gained ? 1 : tries;
        bool stalled = answer.code == CURLE_OPERATION_TIMEDOUT && gained;
        if (!(stalled || may_pass(answer.code, transfer->status)) || tries == MOST_TRIES ||
            !wait_seconds(transfer->job, MIN(LONGEST_WAIT, MAX((double)answer.retry_after,
                                                               FIRST_WAIT * (1 << (tries - 1))))))
            return answer.code;
    }
}
