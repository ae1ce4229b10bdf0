#include "command.h"
#include "print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const Invocation *invocation;
    bool terminal; /* shows the present step on a line that is drawn over */
} Printer;

static json_t *rounded(double value) {
    return json_real(round(1000 * value) / 1000);
}

static void print_json_line(json_t *object) {
    json_dumpf(object, stdout, JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(object);
}

static void print_as_json(const StwEvent *event, const StwState *state) {
    json_t *object =
        json_pack("{so ss ss? so so ss* ss*}", "time", rounded(event->time), "event", event->event,
                  "step", event->step, "since", rounded(event->since), "confidence",
                  rounded(event->confidence), "kind", event->kind, "message", event->message);
    json_object_set_new(object, "progress", rounded(state->progress));
    if (g_str_equal(event->event, "step")) {
        json_t *next = json_array();
        for (const char *const *name = state->next; *name; name++)
            json_array_append_new(next, json_string(*name));
        json_object_set_new(object, "next", next);
    } else if (g_str_equal(event->event, "cycle")) {
        json_object_set_new(object, "duration", rounded(event->duration));
        json_object_set_new(object, "ok", json_boolean(event->ok));
    }
    print_json_line(object);
}

static void print_for_people(const StwEvent *event, const StwState *state) {
    printf("%s  ", clock_text(event->time).text);
    if (event->kind) {
        printf("%s: %s (%.0f%% likely)\n", event->kind, event->message, 100 * event->confidence);
    } else if (g_str_equal(event->event, "cycle")) {
        puts(event->message);
    } else if (event->message) {
        printf("%s: %s\n", event->event, event->message);
    } else {
        printf("%s, since %s; %.0f%% done", event->step, clock_text(event->since).text,
               100 * state->progress);
        for (const char *const *name = state->next; *name; name++)
            printf("%s%s", name == state->next ? "; next " : " or ", *name);
        putchar('\n');
    }
}

static void show(void *user, const StwState *state) {
    const Printer *printer = user;
    bool ended = false;
    if (printer->terminal)
        fputs("\r\033[K", stdout);
    for (size_t i = 0; i < state->event_count; i++) {
        (printer->invocation->as_json ? print_as_json : print_for_people)(&state->events[i], state);
        ended = g_str_equal(state->events[i].event, "end");
    }
    if (printer->terminal && !ended)
        printf("%s  %.40s %.0f%%, task %.0f%%\r", clock_text(state->time).text, state->step,
               100 * state->step_progress, 100 * state->progress);
    if (fflush(stdout) != 0)
        stw_context_cancel(printer->invocation->context);
}

static void announce(void *user, const char *address) {
    const Printer *printer = user;
    if (printer->invocation->as_json)
        print_json_line(json_pack("{ss}", "url", address));
    else
        printf("The page is at %s\n", address);
    fflush(stdout);
}

static StwStatus run(const Invocation *invocation, StwResult **result) {
    Printer printer = {invocation, !invocation->as_json && isatty(STDOUT_FILENO)};
    return stw_watch(invocation->context, invocation->arguments[0], invocation->arguments[1], show,
                     announce, &printer, invocation->options, result);
}

/* The event "end" has said it all. */
static void print_nothing(const json_t *result G_GNUC_UNUSED) {
}

static int exit_status(const json_t *result) {
    return number_at(result, "deviations") > 0 ? EXIT_DEVIATION : EXIT_DONE;
}

const CliCommand watch_cli = {
    .name = "watch",
    .arguments = "PROC SOURCE",
    .summary = "Follow the work as it goes on, and say what deviates at once",
    .details = "SOURCE is a video, a feature table, - for standard input, a camera such as\n"
               "/dev/video0, or an address such as rtsp://camera/stream. Ctrl-C ends it. The exit\n"
               "status is 1 after a deviation.",
    .example = "stepwise watch procedure /dev/video0 --page",
    .least = 2,
    .most = 2,
    .runs_until_stopped = true,
    .run = run,
    .print_json = print_nothing,
    .exit_status = exit_status,
};
