/* A command's flags and arguments, parsed from the command line. */
#pragma once

#include "command.h"

typedef struct {
    char **arguments;
    GHashTable *given; /* the library's options, by name */
    char *output;
    gboolean json, quiet, help_settings;
} Arguments;

/* Parses argv, whose first word is the command's, into options. --help prints and exits. */
bool arguments_parse(Arguments *parsed, const CliCommand *command, int argc, char **argv,
                     StwOptions *options, GError **error);
void arguments_clear(Arguments *parsed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

/* Lists what --set can change. */
void print_settings(const CliCommand *command);
