#include "output.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *volatile unfinished_file;

static void remove_unfinished_file(int number) {
    if (unfinished_file)
        unlink(unfinished_file);
    signal(number, SIG_DFL);
    raise(number);
}

static void guard_unfinished_file(const char *path) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    unfinished_file = path;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signal(signals[i], remove_unfinished_file) == SIG_IGN)
            signal(signals[i], SIG_IGN);
}

static exit_status cannot_write(const output *out, int error) {
    const char *remedy = error == ENOSPC || error == EDQUOT || error == EFBIG
                             ? "free some space, or write to another disk"
                         : error == ENOENT ? "create its directory first"
                                           : "choose another place with -o";
    return fail(EXIT_UNUSABLE, "%s: cannot write: %s; %s", out->name, strerror(error), remedy);
}

static bool is_file(const char *path, const struct stat *file) {
    struct stat status;
    return (strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) == 0 &&
           status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

bool is_among_files(const arguments *given, const struct stat *file) {
    for (size_t i = 0; i < given->files.count; i++)
        if (is_file(given->files.at[i], file))
            return true;
    return false;
}

static bool is_input(const arguments *given, const struct stat *file) {
    if (is_among_files(given, file))
        return true;
    for (size_t i = 0; i < given->options.count; i++)
        if (given->options.at[i].spec->is_input && is_file(given->options.at[i].value, file))
            return true;
    return false;
}

static exit_status open_temporary(output *out, const char *path, mode_t mode) {
    text name = {0};
    out->final = realpath(path, NULL);
    if (!out->final)
        out->final = strdup(path);
    if (out->final)
        text_format(&name, "%.*s.scfw-XXXXXX",
                    (int)(strrchr(out->final, '/') ? strrchr(out->final, '/') + 1 - out->final : 0),
                    out->final);
    out->temporary = name.at;
    if (!name.at)
        return out_of_memory();
    out->fd = mkstemp(out->temporary);
    if (out->fd < 0)
        return cannot_write(out, errno);
    guard_unfinished_file(out->temporary);
    fchmod(out->fd, mode);
    return EXIT_DONE;
}

exit_status output_open(output *out, const char *path, const arguments *given) {
    *out = (output){.name = "standard output", .fd = STDOUT_FILENO};
    if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return EXIT_DONE;
    *out = (output){.name = path, .fd = -1};
    struct stat status;
    if (stat(path, &status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return open_temporary(out, path, 0666 & ~mask);
    }
    if (!S_ISREG(status.st_mode)) {
        out->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return out->fd < 0 ? cannot_write(out, errno) : EXIT_DONE;
    }
    if (is_input(given, &status))
        return fail(EXIT_USAGE,
                    "%s is an input too, and would be lost; choose another name for the output",
                    path);
    return access(path, W_OK) != 0 ? cannot_write(out, errno)
                                   : open_temporary(out, path, status.st_mode & 0777);
}

bool output_write(void *context, const void *bytes, size_t size) {
    output *out = context;
    if (out->fd == STDOUT_FILENO)
        clear_progress();
    for (const char *rest = bytes; size && !out->error;) {
        ssize_t written = write(out->fd, rest, size);
        if (written < 0 && errno != EINTR)
            out->error = errno;
        rest += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
    return !out->error;
}

exit_status output_close(output *out, bool keep) {
    bool has_temporary = out->temporary && out->fd >= 0;
    if (keep && has_temporary && fsync(out->fd) != 0 && errno != EINVAL && !out->error)
        out->error = errno;
    if (out->fd >= 0 && out->fd != STDOUT_FILENO && close(out->fd) != 0 && !out->error)
        out->error = errno;
    if (keep && has_temporary && !out->error && rename(out->temporary, out->final) != 0)
        out->error = errno;
    if (has_temporary && (!keep || out->error))
        unlink(out->temporary);
    unfinished_file = NULL;
    free(out->temporary);
    free(out->final);
    return out->error && out->error != EPIPE ? cannot_write(out, out->error) : EXIT_DONE;
}
