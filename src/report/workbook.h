/* A time study as an .xlsx workbook, whose statistics are formulas. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Fails, saying what to install, in a build without libxlsxwriter. */
bool workbook_available(GError **error);

/* study comes from time_study_new and has a cycle or more. takt is in seconds, or 0. */
bool workbook_write(const char *path, const json_t *study, double takt, GError **error);
