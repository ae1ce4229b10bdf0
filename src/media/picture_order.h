/* The order in which a folder's pictures were taken, as their names tell it. */
#pragma once

#include <glib.h>

/* Sorts paths (char *), each with a folder and an extension. Numbers count by value, whatever their
 * padding; letter case and extensions only break ties. */
void pictures_sort(GPtrArray *paths);
