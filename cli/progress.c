#include "progress.h"

#include "print.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };
/* Seconds between two showings. A stage that ends sooner is never shown. */
static const double BAR_INTERVAL = 0.15, LINE_INTERVAL = 5;

void display_erase(Display *display) {
    if (display->drawn)
        fputs("\r\033[K", stderr);
    display->drawn = false;
}

static void show_message(void *user, int level, const char *message) {
    Display *display = user;
    if (display->quiet && level != STW_LOG_WARNING)
        return;
    display_erase(display);
    fprintf(stderr, "%s%s\n", level == STW_LOG_WARNING ? "stepwise: warning: " : "", message);
}

static int show_progress(void *user, const char *stage, double done, double total) {
    Display *display = user;
    double now = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
    if (strncmp(stage, display->stage, sizeof display->stage - 1) != 0) {
        g_strlcpy(display->stage, stage, sizeof display->stage);
        display->began = display->shown = now;
        display->first_done = done;
    }
    if (now - display->shown < (display->terminal ? BAR_INTERVAL : LINE_INTERVAL))
        return 0;
    display->shown = now;
    double share = total > 0 ? CLAMP(done / total, 0, 1) : 0;
    display_erase(display);
    fprintf(stderr, "%.36s ", stage);
    if (display->terminal) {
        int filled = (int)(share * BAR_WIDTH);
        fprintf(stderr, "[%.*s%*s] ", filled, "####################", BAR_WIDTH - filled, "");
    }
    fprintf(stderr, "%.0f%%", 100 * share);
    if (done > display->first_done && done < total) {
        double left = (now - display->began) * (total - done) / (done - display->first_done);
        fprintf(stderr, ", %s left", duration_text(left).text);
    }
    display->drawn = display->terminal;
    if (!display->terminal)
        fputc('\n', stderr);
    return 0;
}

void display_attach(Display *display, StwContext *context, bool quiet) {
    *display = (Display){.quiet = quiet, .terminal = isatty(STDERR_FILENO)};
    stw_context_set_log(context, show_message, display);
    if (!quiet)
        stw_context_set_progress(context, show_progress, display);
}
