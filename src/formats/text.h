/* Small pieces of the text formats. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* To the millisecond, with a decimal point in every locale. */
void append_decimal(GString *out, double value);
/* Indented, and ending its line. */
bool append_json(GString *out, const json_t *value, GError **error);
/* As printf, with each argument escaped for XML. */
void append_markup(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes the next line from a text, ending it in place at LF, CRLF or CR. NULL at the end. */
char *next_line(char **text);
