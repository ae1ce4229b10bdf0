/* Downloads from a mock of the Hub, which this program serves on the loopback interface. */
#include "base/files.h"
#include "features/hub.h"
#include "support/support.h"

#include <arpa/inet.h>
#include <glib/gstdio.h>
#include <libavutil/adler32.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SIZE = 200000, PART = 70000 };

static const HubModel MODEL = {"owner/model", "abc123"};
static HubFile file = {"weights", SIZE, .blob = "blob"};
static char content[SIZE + 1];

typedef enum {
    WHOLE,
    CUT,
    DAMAGED,
    TOO_LONG,
    NO_RANGES,
    REDIRECT,
    ONLY_MAIN,
    ABSENT,
    BUSY,
    FLAKY,
    NO_TOKENS
} Behaviour;

static struct {
    int socket;
    GThread *thread;
    _Atomic Behaviour behaviour;
    atomic_int requests, last_start;
    atomic_int tokens; /* bit n: request n had one */
} server;

static void send_body(FILE *out, Behaviour behaviour, int start) {
    int length = SIZE - start + (behaviour == TOO_LONG);
    if (start > 0)
        fprintf(out, "HTTP/1.0 206 Partial\r\nContent-Range: bytes %d-%d/%d\r\n", start, SIZE - 1,
                SIZE);
    else
        fputs("HTTP/1.0 200 OK\r\n", out);
    fprintf(out, "Content-Length: %d\r\n\r\n%c", length, content[start] ^ (behaviour == DAMAGED));
    fwrite(content + start + 1, 1,
           (behaviour == CUT || behaviour == FLAKY ? MIN(PART, length) : length) - 1, out);
}

static void answer(FILE *stream) {
    char line[512], path[256] = "";
    int start = 0;
    while (fgets(line, sizeof line, stream) && *line != '\r') {
        sscanf(line, "GET %255s", path);
        server.tokens |= g_str_equal(line, "Authorization: Bearer made-up\r\n") << server.requests;
        sscanf(line, "Range: bytes=%d", &start);
    }
    server.requests++;
    server.last_start = start;
    Behaviour behaviour = server.behaviour;
    if (behaviour == CUT && start > 0)
        behaviour = ABSENT;
    if ((behaviour == BUSY && server.requests < 3) ||
        (behaviour == NO_TOKENS && server.tokens >> (server.requests - 1))) {
        fprintf(stream, "HTTP/1.0 %d No\r\n\r\n", behaviour == BUSY ? 503 : 401);
        return;
    }
    const char *served = behaviour == REDIRECT    ? "/elsewhere"
                         : behaviour == ONLY_MAIN ? "/owner/model/resolve/main/weights"
                                                  : "/owner/model/resolve/abc123/weights";
    if (behaviour != ABSENT && g_str_equal(path, served))
        send_body(stream, behaviour, behaviour == NO_RANGES ? 0 : start);
    else if (behaviour == REDIRECT)
        fputs("HTTP/1.0 302 Found\r\nLocation: /elsewhere\r\n\r\nFound.", stream);
    else
        fputs("HTTP/1.0 404 Not Found\r\n\r\n", stream);
}

static void *serve(void *unused) {
    for (int client; (client = accept(server.socket, NULL, NULL)) >= 0;) {
        FILE *stream = fdopen(client, "r+");
        answer(stream);
        fclose(stream);
    }
    return unused;
}

static int start_server(void **state G_GNUC_UNUSED) {
    Random random = random_seeded(1, 0);
    for (int i = 0; i < SIZE; i++)
        content[i] = (char)('a' + random_below(&random, 26));
    g_autofree char *sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, content, SIZE);
    file.sha256 = text_of("%s", sha256);
    file.adler32 = av_adler32_update(1, (const uint8_t *)content, SIZE);

    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    server.socket = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server.socket, (struct sockaddr *)&address, size) || listen(server.socket, 4) ||
        getsockname(server.socket, (struct sockaddr *)&address, &size))
        return -1;
    g_setenv("HF_ENDPOINT", text_of("http://127.0.0.1:%d/", ntohs(address.sin_port)), true);
    g_setenv("no_proxy", "*", true);
    signal(SIGPIPE, SIG_IGN);
    server.thread = g_thread_new("server", serve, NULL);
    return 0;
}

static int stop_server(void **state G_GNUC_UNUSED) {
    shutdown(server.socket, SHUT_RDWR);
    g_thread_join(server.thread);
    return close(server.socket);
}

/* Starts a test with an empty cache. */
static void begin(Behaviour behaviour) {
    static int count;
    g_setenv("HF_HUB_CACHE", scratch("cache-%d", count++), true);
    g_unsetenv("HF_HOME");
    g_unsetenv("HF_HUB_OFFLINE");
    g_unsetenv("TRANSFORMERS_OFFLINE");
    g_unsetenv("HUGGINGFACE_HUB_CACHE");
    g_setenv("HF_TOKEN", "made-up", true);
    server.behaviour = behaviour;
    server.requests = server.tokens = 0;
}

static const char *cached(const char *rest) {
    return text_of("%s/models--owner--model/%s", g_getenv("HF_HUB_CACHE"), rest);
}

/* The path of a copy that has been compared with the content. */
static const char *fetched(void) {
    g_autofree char *path = NULL;
    assert_ok(path = hub_fetch(MODEL, file, &(Job){0}, &error));
    assert_true(g_str_equal(contents_of(path), content));
    return text_of("%s", path);
}

static void assert_not_fetched(Job *job, const char *part) {
    assert_fails(hub_fetch(MODEL, file, job, &error), part);
    assert_false(g_file_test(cached("blobs/blob"), G_FILE_TEST_EXISTS));
}

TEST(a_file_is_fetched_once_into_the_layout_of_hugging_face) {
    begin(WHOLE);
    assert_string_equal(fetched(), cached("blobs/blob"));
    assert_string_equal(fetched(), cached("snapshots/abc123/weights"));
    assert_string_equal(contents_of(cached("refs/main")), "abc123");
    assert_int_equal(server.requests, 1);
}

TEST(the_cache_is_where_the_environment_says) {
    begin(WHOLE);
    g_setenv("HF_HOME", scratch("home"), true);
    assert_string_equal(fetched(), cached("blobs/blob"));
    g_setenv("HF_HUB_CACHE", "", true);
    assert_contains(fetched(), scratch("home/hub/models--owner--model"));
    g_unsetenv("HF_HOME");
    assert_contains(fetched(), text_of("%s/huggingface/hub/", g_getenv("XDG_CACHE_HOME")));
}

TEST(offline_it_uses_the_cache_and_asks_nobody) {
    begin(WHOLE);
    g_setenv("HF_HUB_OFFLINE", "True", true);
    assert_not_fetched(&(Job){0}, "HF_HUB_OFFLINE forbids");
    g_unsetenv("HF_HUB_OFFLINE");
    g_setenv("TRANSFORMERS_OFFLINE", "1", true);
    assert_not_fetched(&(Job){0}, "TRANSFORMERS_OFFLINE forbids");
    g_setenv("HF_HUB_OFFLINE", "0", true);
    fetched();
    g_setenv("HF_HUB_OFFLINE", "1", true);
    fetched();
    assert_int_equal(server.requests, 1);
}

TEST(a_redirect_and_a_mirror_of_only_the_main_branch_both_serve) {
    begin(REDIRECT);
    fetched();
    begin(ONLY_MAIN);
    fetched();
}

TEST(a_failed_download_names_the_cause_and_the_way_out) {
    begin(ABSENT);
    assert_not_fetched(&(Job){0}, "404");
    assert_not_fetched(&(Job){0}, "--backbone basic");
}

TEST(an_interrupted_download_goes_on_where_it_stopped) {
    begin(CUT);
    assert_not_fetched(&(Job){0}, "cannot download");
    server.behaviour = WHOLE;
    fetched();
    assert_int_equal(server.last_start, PART);
}

TEST(it_starts_again_when_the_server_cannot_go_on) {
    begin(CUT);
    assert_not_fetched(&(Job){0}, "cannot download");
    server.behaviour = NO_RANGES;
    fetched();
}

TEST(a_wrong_download_is_never_kept) {
    const Behaviour faults[] = {DAMAGED, TOO_LONG};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        begin(faults[i]);
        assert_not_fetched(&(Job){0}, "wrong checksum");
        assert_false(g_file_test(cached("blobs/blob.incomplete"), G_FILE_TEST_EXISTS));
    }
}

TEST(a_damaged_part_is_fetched_again) {
    const int sizes[] = {PART, SIZE, SIZE + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        begin(WHOLE);
        g_autofree char *wrong = g_strnfill(sizes[i], '?');
        assert_ok(file_write_text(cached("blobs/blob.incomplete"), wrong, &error));
        fetched();
    }
}

TEST(a_damaged_copy_is_replaced_or_named) {
    begin(WHOLE);
    g_autofree char *wrong = g_strdup(content);
    wrong[PART] ^= 1;
    assert_ok(file_write_text(fetched(), wrong, &error));
    g_setenv("HF_HUB_OFFLINE", "1", true);
    assert_fails(hub_fetch(MODEL, file, &(Job){0}, &error), "weights is damaged");
    g_unsetenv("HF_HUB_OFFLINE");
    fetched();
}

TEST(a_full_disk_is_reported_and_what_came_is_kept) {
    begin(WHOLE);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){PART, usual.rlim_max});
    g_autoptr(GError) error = NULL;
    g_autofree char *path = hub_fetch(MODEL, file, &(Job){0}, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    require(!path && error);
    assert_contains(error->message, "cannot write");
    fetched();
    assert_int_equal(server.last_start, PART);
}

typedef struct {
    double done, total;
    bool cancel;
} Watcher;

static int watch(void *user, const char *stage G_GNUC_UNUSED, double done, double total) {
    Watcher *watcher = user;
    watcher->done = done;
    watcher->total = total;
    return watcher->cancel;
}

TEST(progress_is_shown_and_can_cancel) {
    begin(WHOLE);
    Watcher watcher = {.cancel = true};
    assert_not_fetched(&(Job){.progress = watch, .progress_user = &watcher}, "");
    watcher.cancel = false;
    Job job = {.progress = watch, .progress_user = &watcher};
    g_autofree char *path = hub_fetch(MODEL, file, &job, NULL);
    assert_non_null(path);
    assert_near(watcher.done, SIZE, 0);
    assert_near(watcher.total, SIZE, 0);
}

static void *fetch_in_thread(void *unused G_GNUC_UNUSED) {
    return hub_fetch(MODEL, file, &(Job){0}, NULL);
}

TEST(two_runs_at_once_download_once) {
    begin(WHOLE);
    GThread *other = g_thread_new("other", fetch_in_thread, NULL);
    fetched();
    g_autofree char *path = g_thread_join(other);
    assert_non_null(path);
    assert_int_equal(server.requests, 1);
}

TEST(a_busy_server_and_a_broken_connection_are_tried_again) {
    begin(BUSY);
    fetched();
    assert_int_equal(server.requests, 3);
    begin(FLAKY);
    fetched();
    assert_int_equal(server.last_start, 2 * PART);
}

TEST(the_token_goes_with_the_first_request_only) {
    begin(REDIRECT);
    fetched();
    assert_true(server.requests == 2 && server.tokens == 1);
    begin(NO_TOKENS);
    fetched();
    begin(ABSENT);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = hub_fetch(MODEL, file, &(Job){0}, &error);
    require(!path && error && !strstr(error->message, "made-up"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_fetched_once_into_the_layout_of_hugging_face),
        cmocka_unit_test(the_cache_is_where_the_environment_says),
        cmocka_unit_test(offline_it_uses_the_cache_and_asks_nobody),
        cmocka_unit_test(a_redirect_and_a_mirror_of_only_the_main_branch_both_serve),
        cmocka_unit_test(a_failed_download_names_the_cause_and_the_way_out),
        cmocka_unit_test(an_interrupted_download_goes_on_where_it_stopped),
        cmocka_unit_test(it_starts_again_when_the_server_cannot_go_on),
        cmocka_unit_test(a_wrong_download_is_never_kept),
        cmocka_unit_test(a_damaged_part_is_fetched_again),
        cmocka_unit_test(a_damaged_copy_is_replaced_or_named),
        cmocka_unit_test(a_full_disk_is_reported_and_what_came_is_kept),
        cmocka_unit_test(progress_is_shown_and_can_cancel),
        cmocka_unit_test(two_runs_at_once_download_once),
        cmocka_unit_test(a_busy_server_and_a_broken_connection_are_tried_again),
        cmocka_unit_test(the_token_goes_with_the_first_request_only),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
