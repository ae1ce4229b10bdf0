#include "editor/guard.h"

#include "base/system.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SECRET_LENGTH = sizeof((Guard){0}).secret - 1 };

static bool make_secret(Guard *guard, GError **error) {
    unsigned char bytes[SECRET_LENGTH / 2];
    if (!system_random(bytes, sizeof bytes))
        return fail(error, ERROR_IO, "the system gives no random bytes for a secret: %s",
                    g_strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        g_snprintf(guard->secret + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

int guard_listen(Guard *guard, int port, GError **error) {
    if (!make_secret(guard, error))
        return -1;
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = system_socket();
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        guard->port = ntohs(address.sin_port);
        return listener;
    }
    g_set_error(error, STEPWISE_ERROR, ERROR_NETWORK,
                "cannot listen on port %d: %s; choose another --port, or leave it out", port,
                g_strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

char *guard_address_new(const Guard *guard) {
    return g_strdup_printf("http://127.0.0.1:%d/%s/", guard->port, guard->secret);
}

/* Any other name may be a stranger's that has been pointed at loopback. */
static bool is_ours(const Guard *guard, const char *scheme, const char *text) {
    enum { UNSPOKEN_PORT = 80 };
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; text && i < G_N_ELEMENTS(names); i++) {
        g_autofree char *bare = g_strconcat(scheme, names[i], NULL);
        g_autofree char *whole = g_strdup_printf("%s:%d", bare, guard->port);
        if (g_str_equal(text, whole) || (guard->port == UNSPOKEN_PORT && g_str_equal(text, bare)))
            return true;
    }
    return false;
}

/* It takes as long whichever character is wrong. */
static bool has_secret(const Guard *guard, const char *path) {
    if (strlen(path) < SECRET_LENGTH + 2 || path[0] != '/' || path[SECRET_LENGTH + 1] != '/')
        return false;
    unsigned difference = 0;
    for (int i = 0; i < SECRET_LENGTH; i++)
        difference |= (unsigned char)(path[i + 1] ^ guard->secret[i]);
    return difference == 0;
}

Verdict guard_judge(const Guard *guard, RequestHead head) {
    if (!is_ours(guard, "", head.host) || (head.origin && !is_ours(guard, "http://", head.origin)))
        return (Verdict){403, "This server answers only its own page, on this machine."};
    if (!has_secret(guard, head.path))
        return (Verdict){403, "Open the whole address that stepwise printed."};
    if (head.transfer_encoding)
        return (Verdict){411, "A request must say how long it is."};
    if (head.content_length &&
        !g_ascii_string_to_unsigned(head.content_length, 10, 0, GUARD_LONGEST_BODY, NULL, NULL))
        return (Verdict){413, "The request is too large; make the change in parts."};
    return (Verdict){.route = head.path + SECRET_LENGTH + 2};
}
