/* Small pieces of output for people. */
#pragma once

#include <jansson.h>

/* A member's text ("" when there is none) and number (0 when there is none). */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);

typedef struct {
    char text[32];
} Short;

/* A moment as 01:12.5 or 1:01:12.5, and a duration as 2.4 s or 3 min 05 s. */
Short clock_text(double seconds);
Short duration_text(double seconds);

/* The most columns that the member takes in an array of objects, and at least least. */
int widest(const json_t *array, const char *key, int least);
/* Prints text and pads it to that many columns. */
void print_padded(const char *text, int width);

/* Prints each text and number of an object on a line of its own. */
void print_members(const json_t *object);
