/* No output may take the place of an input, or of a file that a procedure is made of. */
#pragma once

#include "api/call.h"

/* Against the paths that the call names. */
bool overwriting_check(const Command *command, Call *call, GError **error);
/* Against the files of recordings, once folders and lists have been read. */
bool overwriting_check_recordings(const Call *call, const GPtrArray *recordings, GError **error);
