#include "arguments.h"
#include "cluster.h"
#include "manual.h"
#include "progress.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwContext, stw_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwOptions, stw_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwResult, stw_result_free)

static StwContext *volatile interruptible;

static void print_overview(FILE *stream) {
    fputs("stepwise learns a procedure from recordings of people doing it.\n\n"
          "Usage: stepwise COMMAND ...\n\n",
          stream);
    for (size_t i = 0; i < cli_command_count; i++)
        fprintf(stream, "  %-15s%s\n", cli_commands[i]->name, cli_commands[i]->summary);
    fputs("\n`stepwise COMMAND --help` gives a command's flags.\n\n"
          "Example:\n  stepwise demo demo && stepwise learn demo/recordings -o demo/procedure\n",
          stream);
}

/* The command that the first one or two words name, and how many words that took. */
static const CliCommand *find_command(int argc, char **argv, int *words) {
    g_autofree char *two = g_strjoin(" ", argv[0], argc > 1 ? argv[1] : "", NULL);
    for (size_t i = 0; i < cli_command_count; i++) {

        *words = strchr(cli_commands[i]->name, ' ') ? 2 : 1;
        if (g_str_equal(cli_commands[i]->name, *words == 2 ? two : argv[0]))
            return cli_commands[i];
    }
    return NULL;
}

static int print_result(const CliCommand *command, const Invocation *invocation,
                        const StwResult *result, bool as_json) {
    json_t *json = json_loads(stw_result_json(result), 0, NULL);
    if (as_json && command->print_json)
        command->print_json(json);
    else if (as_json)
        puts(stw_result_json(result));
    else if (stw_result_document(result))
        fputs(stw_result_document(result), stdout);
    else if (command->print)
        command->print(json, invocation);
    int status = command->exit_status ? command->exit_status(json) : EXIT_DONE;
    json_decref(json);
    return status;
}

static void interrupt(int signal_number G_GNUC_UNUSED) {
    stw_context_cancel(interruptible);
}

/* The first Ctrl-C lets the call tidy up; a second one ends the program at once. */
static StwStatus run_interruptibly(const CliCommand *command, const Invocation *invocation,
                                   StwResult **result) {
    interruptible = invocation->context;
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction before[G_N_ELEMENTS(signals)];
    size_t count = command->runs_until_stopped ? G_N_ELEMENTS(signals) : 1;
    for (size_t i = 0; i < count; i++) {
        sigaction(signals[i], &action, &before[i]);
        if (signals[i] == SIGHUP && before[i].sa_handler == SIG_IGN) /* as under nohup */
            sigaction(SIGHUP, &before[i], NULL);
    }
    StwStatus status = command->run(invocation, result);
    for (size_t i = 0; i < count; i++)
        sigaction(signals[i], &before[i], NULL);
    return status;
}

static int run_command(const CliCommand *command, int argc, char **argv) {
    g_autofree char *title = g_strconcat("stepwise ", command->name, NULL);
    g_set_prgname(title);
    g_autoptr(StwOptions) options = stw_options_new();
    g_auto(Arguments) parsed = {0};
    g_autoptr(GError) error = NULL;
    if (!arguments_parse(&parsed, command, argc, argv, options, &error)) {
        fprintf(stderr, "stepwise: %s\nUsage: %s %s\n`%s --help` says more.\n", error->message,
                title, command->arguments, title);
        return EXIT_ERROR;
    }
    if (parsed.help_settings) {
        print_settings(command);
        return EXIT_DONE;
    }

    g_autoptr(StwContext) context = stw_context_new();
    Display display;
    display_attach(&display, context, parsed.quiet);
    Invocation invocation = {context, options, (const char *const *)parsed.arguments, parsed.output,
                             parsed.json};
    ClusterRole role = command->shares_sampling
                           ? cluster_sample(&invocation, parsed.given, &display)
                           : CLUSTER_LEADS;
    if (role != CLUSTER_LEADS)
        return role == CLUSTER_HELPED ? EXIT_DONE : EXIT_ERROR;
    g_autoptr(StwResult) result = NULL;
    StwStatus status = run_interruptibly(command, &invocation, &result);
    display_erase(&display);
    if (status == STW_OK)
        return result ? print_result(command, &invocation, result, parsed.json) : EXIT_DONE;
    fprintf(stderr, "stepwise: %s\n", stw_context_error(context));
    if (status == STW_ERROR_CANCELLED)
        raise(SIGINT); /* so that a calling script stops too */
    return EXIT_ERROR;
}

static bool asks_for_help(const char *word) {
    return g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help");
}

static int dispatch(int argc, char **argv) {
    if (argc == 0) {
        print_overview(stderr);
        return EXIT_ERROR;
    }
    int words = 0;
    const CliCommand *command = find_command(argc, argv, &words);
    if (command)
        return run_command(command, argc - words + 1, argv + words - 1);
    if (g_str_equal(argv[0], "--version")) {
        printf("stepwise %s\n", stw_version());
        return EXIT_DONE;
    }
    if (g_str_equal(argv[0], "--man")) {
        print_manual();
        return EXIT_DONE;
    }
    command = argc > 1 && asks_for_help(argv[0]) ? find_command(argc - 1, argv + 1, &words) : NULL;
    if (command)
        return run_command(command, 2, (char *[]){argv[0], "--help", NULL});
    if (asks_for_help(argv[0]) || (g_str_equal(argv[0], "eval") && asks_for_help(argv[argc - 1]))) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    if (g_str_equal(argv[0], "eval"))
        fputs("stepwise: say what to score: `eval steps`, `eval plan` or `eval walk`\n", stderr);
    else
        fprintf(stderr, "stepwise: '%s' is not a command; `stepwise --help` lists them\n", argv[0]);
    return EXIT_ERROR;
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "");
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then gives a message, as a full disk does */
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "stepwise: cannot write the result: %s\n", g_strerror(errno));
        return EXIT_ERROR;
    }
    return status;
}
