/* A server on loopback, behind the guard. Each connection has a thread. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *route; /* the path after the secret */
    bool is_post;
    const char *range; /* its header, or NULL */
    GString *body;
    void *connection;
} Request;

/* A value of the query, or NULL. */
const char *request_value(const Request *request, const char *name);

/* It has bytes or a file, which the server frees. A file is served in ranges. */
typedef struct {
    int status;
    const char *type;
    GBytes *bytes;
    char *file;
    bool lasting; /* the browser may keep it for as long as the address lasts */
} Reply;

Reply reply_text(int status, const char *text);

/* It runs in the "C" locale. */
typedef Reply (*Responder)(const Request *request, void *user);

typedef struct Server Server;

/* Port 0 takes any free one. In a build without libmicrohttpd it says what to install. */
Server *server_start(int port, Responder respond, void *user, GError **error);
/* With its secret. */
char *server_address_new(const Server *server);
/* Waits for the responders that are at work. */
void server_stop(Server *server);
