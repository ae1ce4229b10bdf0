/* Progress and warnings on standard error: a bar on a terminal, plain lines otherwise. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stepwise/stepwise.h>

typedef struct {
    bool quiet, terminal;
    bool drawn; /* a bar stands on the current line */
    char stage[64];
    double began, first_done, shown;
} Display;

void display_attach(Display *display, StwContext *context, bool quiet);
/* Takes the bar away, before anything else is printed. */
void display_erase(Display *display);
