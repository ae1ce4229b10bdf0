#include "api/call.h"
#include "api/saving.h"
#include "editor/editor.h"
#include "editor/routes.h"

/* Between looks at the folder, and at whether the caller has cancelled. */
enum { LOOK_MICROSECONDS = 250000 };

static const Setting edit_settings[] = {
    {"port", SETTING_INT, NULL, "N", "The port on this machine; any free one if not given", 0,
     65535},
    {"no-open", SETTING_FLAG, NULL, NULL, "Print the address, and open no browser"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, edit_settings);
}

/* It reports its own failure, since the address can still be opened by hand. */
static void open_browser(char *address, Job *job) {
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async(NULL, (char *[]){"xdg-open", address, NULL}, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                           G_SPAWN_STDERR_TO_DEV_NULL,
                       NULL, NULL, NULL, &error))
        job_note(job,
                 "No browser could be opened (xdg-open is missing); open the address yourself.");
}

static bool run(Call *call, GError **error) {
    Editor *editor = editor_open(call->procedure, write_views, call->job, error);
    if (!editor)
        return false;
    Server *server =
        server_start(settings_int(call->settings, "port"), editor_respond, editor, error);
    if (server) {
        g_autofree char *address = server_address_new(server);
        if (call->listening)
            call->listening(call->user, address);
        if (!settings_flag(call->settings, "no-open"))
            open_browser(address, call->job);
    }
    while (server && job_progress(call->job, NULL, 0, 0, NULL)) {
        g_usleep(LOOK_MICROSECONDS);
        editor_refresh(editor);
    }
    editor_stop(editor);
    if (server)
        server_stop(server);
    editor_free(editor);
    return server != NULL;
}

const Command edit_command = {"edit", NEEDS_PROCEDURE, list_settings, run};

StwStatus stw_edit(StwContext *context, const char *procedure, StwListening listening, void *user,
                   const StwOptions *options, StwResult **result) {
    return command_run(&edit_command,
                       (Call){.procedure = procedure, .listening = listening, .user = user},
                       context, options, result);
}
