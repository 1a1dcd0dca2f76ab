#include "line-file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define MOST_UNSENT (16 << 20) /* bytes: about half an hour of a stream */
#define PATIENCE 10000         /* milliseconds in which the reader takes nothing */

static gboolean fail(const char *path, int cause, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);

    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot write the log %s: %s",
                name, cause == EAGAIN ? "its reader has stalled" : g_strerror(cause));
    return FALSE;
}

static gboolean ends_mid_line(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char last = '\n';

    if (fd < 0)
        return FALSE;
    gboolean torn = lseek(fd, -1, SEEK_END) >= 0 && read(fd, &last, 1) == 1 && last != '\n';
    close(fd);
    return torn;
}

gboolean fab_line_file_open(FabLineFile *file, const char *path, int flags, GError **error)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | flags, 0666);

    if (fd < 0)
        return fail(path, errno, error);
    const gboolean regular = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (!regular)
        fcntl(fd, F_SETFL, O_APPEND | O_NONBLOCK);
    *file = (FabLineFile){g_strdup(path), fd, regular,
                          g_string_new(regular && ends_mid_line(path) ? "\n" : "")};
    return TRUE;
}

void fab_line_file_close(FabLineFile *file)
{
    if (!file->regular)
        fab_line_file_drain(file, NULL);
    close(file->fd);
    g_string_free(file->unsent, TRUE);
    g_free(file->path);
}

/* A library must not let SIGPIPE end its host. */
static ssize_t write_to_pipe(int fd, const char *bytes, size_t size)
{
    sigset_t broken, before;

    sigemptyset(&broken);
    sigaddset(&broken, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken, &before);
    const ssize_t count = write(fd, bytes, size);
    const int cause = errno;
    if (count < (ssize_t)size)
        sigtimedwait(&broken, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return count;
}

/* Sends what it can, and waits while more than `most` bytes are left. */
static gboolean send_until(FabLineFile *file, size_t most, GError **error)
{
    GString *unsent = file->unsent;
    size_t sent = 0;
    int cause = 0;

    while (sent < unsent->len && cause == 0) {
        const ssize_t count =
            (file->regular ? write(file->fd, unsent->str + sent, unsent->len - sent)
                           : write_to_pipe(file->fd, unsent->str + sent, unsent->len - sent));
        sent += (size_t)MAX(count, 0);
        cause = count >= 0 || errno == EINTR ? 0 : errno;
        if (cause == EAGAIN && unsent->len - sent <= most) {
            g_string_erase(unsent, 0, (gssize)sent);
            return TRUE;
        }
        if (cause == EAGAIN && poll(&(struct pollfd){file->fd, POLLOUT}, 1, PATIENCE) != 0)
            cause = 0;
    }
    g_string_truncate(unsent, 0);
    if (cause == 0)
        return TRUE;
    /* Takes back the part of a line that fitted on a full disk, so that every line stays whole. */
    const off_t end = lseek(file->fd, 0, SEEK_CUR);
    if (sent > 0 && (end < 0 || ftruncate(file->fd, end - (off_t)sent) != 0))
        g_string_append_c(unsent, '\n');
    return fail(file->path, cause, error);
}

gboolean fab_line_file_write(FabLineFile *file, const char *text, GError **error)
{
    const size_t start = file->unsent->len;

    g_strdelimit(g_string_append(file->unsent, text)->str + start, "\n", ' ');
    g_string_append_c(file->unsent, '\n');
    return send_until(file, MOST_UNSENT, error);
}

gboolean fab_line_file_drain(FabLineFile *file, GError **error)
{
    return send_until(file, 0, error);
}
