/* Writing HTML and XML in which users' text stays text. */
#pragma once

#include <glib.h>

/* As printf, with every argument escaped, and without the characters that XML forbids. */
void markup_append(GString *markup, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "data:TYPE;base64,..." */
char *data_url_new(const char *type, GBytes *bytes);
