/* Who may talk to a local server. Any page that the user visits can send requests to loopback, and
 * so can any other user of the machine; neither knows the secret. */
#pragma once

#include "base/error.h"

enum { GUARD_LONGEST_BODY = 4 << 20 }; /* bytes */

typedef struct {
    int port;
    char secret[33];
} Guard;

/* Makes a secret, and a socket that listens on loopback alone. Port 0 takes any free one. Returns
 * the socket, or -1. */
int guard_listen(Guard *guard, int port, GError **error);

/* "http://127.0.0.1:PORT/SECRET/" */
char *guard_address_new(const Guard *guard);

/* What a request says of itself. A header that it lacks is NULL. */
typedef struct {
    const char *path, *host, *origin, *content_length, *transfer_encoding;
} RequestHead;

typedef struct {
    int status;         /* of the refusal, or 0 */
    const char *reason; /* of the refusal */
    const char *route;  /* what follows "/SECRET/" in an admitted path */
} Verdict;

/* An admitted request's body has at most GUARD_LONGEST_BODY bytes. */
Verdict guard_judge(const Guard *guard, RequestHead head);
