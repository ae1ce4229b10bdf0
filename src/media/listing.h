/* What a folder holds, in natural order: take_2 comes before take_10. */
#pragma once

#include "base/error.h"

/* The paths (char *) of a folder's entries, without the hidden ones. */
GPtrArray *listing_new(const char *folder, GError **error);
/* Only its pictures, of which there must be one; and of several series, one. */
GPtrArray *listing_pictures_new(const char *folder, GError **error);

/* A folder, or a TIFF file of several pages: pictures without times of their own. */
bool path_holds_pictures(const char *path);

/* By the extension. */
bool path_is_picture(const char *path);
bool path_is_video(const char *path);
bool path_is_text(const char *path);
/* An unfinished download, a backup, or the small copy that a camera keeps of each video. */
bool path_is_by_product(const char *path);
/* Arrays in a format that we do not read. */
bool path_is_foreign_array(const char *path);

/* By its first bytes, so that a large file of another kind is not read. */
bool file_is_text(const char *path);
