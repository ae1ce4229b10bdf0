/* Failures travel as GError. A message says where, what, and what to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The values are those of the public StwStatus. */
typedef enum {
    ERROR_USAGE = 1, /* the call itself is wrong */
    ERROR_INPUT,     /* a file's content is wrong */
    ERROR_IO,
    ERROR_LIMIT,
    ERROR_MEMORY,
    ERROR_NETWORK,
    ERROR_CANCELLED,
} ErrorCode;

#define STEPWISE_ERROR (stepwise_error_quark())
GQuark stepwise_error_quark(void);

/* Sets the error and is false, so that a function can `return fail(...)`. */
#define fail(error, code, ...) (g_set_error(error, STEPWISE_ERROR, code, __VA_ARGS__), false)

/* Zeroed memory for anything sized by input; NULL with an error when there is none. */
void *alloc_array(size_t count, size_t size, GError **error) G_GNUC_MALLOC;
#define alloc_new(Type, count, error) ((Type *)alloc_array(count, sizeof(Type), error))

/* Whether one name may be a slip of the fingers for the other. */
bool names_resemble(const char *a, const char *b);
/* " (did you mean 'take_7'?)" when one of the names is close to name, and otherwise "". */
char *suggestion_new(const char *name, const char *const *names, size_t count);
