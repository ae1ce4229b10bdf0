#include "manual.h"

#include "command.h"

#include <stdio.h>
#include <string.h>

static void print_roff(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    for (const char *each = text; *each; each++) {
        if (each == text || each[-1] == '\n')
            fputs("\\&", stdout); /* so that no line passes for a request */
        if (*each == '\\' || *each == '-')
            putchar('\\');
        putchar(*each == '\\' ? 'e' : *each);
    }
    fputs(after, stdout);
}

static void print_command(const CliCommand *command) {
    print_roff(".SS stepwise ", command->name, " ");
    print_roff("", command->arguments, "\n");
    print_roff("", command->summary, ".\n");
    if (command->details)
        print_roff("", command->details, "\n");
    StwOptionInfo info;
    for (size_t i = 0; stw_option_info(command->name, i, &info); i++) {
        if (strchr(info.name, '.') || g_str_equal(info.name, "threads"))
            continue;
        print_roff(".TP\n\\fB\\-\\-", info.name, "\\fR ");
        g_auto(GStrv) choices = g_strsplit(info.value ? info.value : "", "|", -1);
        g_autofree char *value = g_strjoinv(" | ", choices);
        print_roff("\\fI", value, "\\fR\n");
        print_roff("", info.help, ".\n");
        if (info.value && info.fallback && !g_str_equal(info.fallback, "default"))
            print_roff("Default: ", info.fallback, ".\n");
    }
    print_roff(".PP\nExample: \\fB", command->example, "\\fR\n");
}

void print_manual(void) {
    printf(".TH STEPWISE 1 \"\" \"stepwise %s\"\n.nh\n.ad l\n", stw_version());
    puts(".SH NAME\nstepwise \\- learn a procedure from videos of people doing it\n"
         ".SH SYNOPSIS\n\\fBstepwise\\fR \\fICOMMAND\\fR ...\n"
         ".SH DESCRIPTION\n"
         "Given unlabelled recordings of one task, stepwise finds the steps and their order, cuts\n"
         "recordings into them, checks new ones, and plans from a start picture to a goal.\n"
         "Results go to standard output, and progress and warnings to standard error.\n"
         ".PP\nEvery command takes \\fB\\-\\-help\\fR, \\fB\\-\\-json\\fR, \\fB\\-\\-quiet\\fR,\n"
         "\\fB\\-\\-threads\\fR \\fIN\\fR and \\fB\\-\\-set\\fR \\fINAME=VALUE\\fR, for the\n"
         "settings that \\fB\\-\\-help\\-settings\\fR lists.\n"
         ".SH COMMANDS");
    for (size_t i = 0; i < cli_command_count; i++)
        print_command(cli_commands[i]);
    puts(".SH EXIT STATUS\n0 when done, 1 when \\fBcheck\\fR found a deviation, 2 on an error.\n"
         ".SH ENVIRONMENT\n"
         "HF_HOME, HF_HUB_CACHE, HF_ENDPOINT and HF_HUB_OFFLINE say where the backbone's weights\n"
         "come from. Features are kept in $XDG_CACHE_HOME/stepwise.\n"
         ".SH SEE ALSO\nThe manual in share/doc/stepwise.");
}
