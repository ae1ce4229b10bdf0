#include "media/inflow.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOOK_MILLISECONDS = 50 };

bool inflow_open(Inflow *inflow, const char *path, bool follow, Job *job, GError **error) {
    bool standard = g_str_equal(path, "-");
    /* Without O_NONBLOCK, a pipe with no writer yet could not be left. */
    int file = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    *inflow = (Inflow){file, file >= 0, .name = standard ? "standard input" : path, job};
    if (file < 0 || fstat(file, &status) != 0)
        return fail(error, ERROR_IO, "%s: %s; check the path", inflow->name, g_strerror(errno));
    inflow->regular = S_ISREG(status.st_mode);
    inflow->follow = follow && inflow->regular;
    return (!S_ISDIR(status.st_mode) && !isatty(file)) ||
           fail(error, ERROR_USAGE, "%s is a %s; give a file, or pipe a recording in", inflow->name,
                S_ISDIR(status.st_mode) ? "folder" : "terminal");
}

void inflow_clear(Inflow *inflow) {
    if (inflow->open)
        close(inflow->file);
    inflow->open = false;
}

gssize inflow_read(Inflow *inflow, void *bytes, size_t size) {
    gint64 began = g_get_monotonic_time();
    gssize count = 0;
    while (!inflow->job->cancelled) {
        struct pollfd wanted = {inflow->file, POLLIN};
        if (poll(&wanted, 1, LOOK_MILLISECONDS) <= 0)
            continue;
        count = read(inflow->file, bytes, size);
        if (count > 0 || (count == 0 ? !inflow->follow : errno != EINTR && errno != EAGAIN))
            break;
        count = 0;
        g_usleep((gulong)LOOK_MILLISECONDS * 1000);
    }
    inflow->waited += (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    return count;
}
