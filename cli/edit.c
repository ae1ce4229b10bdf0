#include "command.h"

#include <stdio.h>

static void announce(void *user, const char *address) {
    const Invocation *invocation = user;
    if (invocation->as_json)
        printf("{\"url\": \"%s\"}\n", address);
    else
        printf("The editor is at %s\nEach change is saved at once. Press Ctrl-C to stop.\n",
               address);
    fflush(stdout);
}

/* The address is all that it prints, so it keeps no result. */
static StwStatus run(const Invocation *invocation, StwResult **result G_GNUC_UNUSED) {
    return stw_edit(invocation->context, invocation->arguments[0], announce, (void *)invocation,
                    invocation->options, NULL);
}

const CliCommand edit_cli = {
    .name = "edit",
    .arguments = "PROC",
    .summary = "Correct the steps in a browser, while the model learns from you",
    .details = "It listens on this machine alone, and its address holds a secret. Press ? in the\n"
               "page for its keys.",
    .example = "stepwise edit procedure",
    .least = 1,
    .most = 1,
    .run = run,
};
