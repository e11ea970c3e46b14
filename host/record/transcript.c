#include "record/transcript.h"

#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FLAGS = O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, NAME_ATTEMPTS = 1000 };

static exit_status cannot_save(const transcript *log) {
    return fail(EXIT_UNUSABLE,
                "%s: cannot save the log: %s; free some space, or choose another place with --save",
                text_string(&log->path), strerror(errno));
}

static void create(transcript *log) {
    log->fd = open(text_string(&log->path), FLAGS | O_CREAT | O_EXCL, 0666);
    log->is_new = log->fd >= 0;
}

static void create_in(transcript *log, const char *folder) {
    char stamp[32];
    time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    for (int attempt = 0; attempt < NAME_ATTEMPTS && log->fd < 0 && (!attempt || errno == EEXIST);
         attempt++) {
        log->path.count = 0;
        text_format(&log->path, "%s%sscfw-%s%s%.0d.log", folder, *folder ? "/" : "", stamp,
                    attempt ? "-" : "", attempt);
        create(log);
    }
}

exit_status transcript_open(transcript *log, const arguments *given) {
    const char *path = option_value(given, HOST_SAVE), *temporary = getenv("TMPDIR");
    struct stat status;
    *log = (transcript){.fd = -1};
    if (!path) {
        create_in(log, "");
        if (log->fd < 0)
            create_in(log, temporary && *temporary ? temporary : "/tmp");
        return log->fd < 0 ? cannot_save(log) : EXIT_DONE;
    }
    text_put(&log->path, path);
    bool exists = stat(path, &status) == 0;
    if (!strcmp(path, "-") ||
        (exists && (!S_ISREG(status.st_mode) || is_among_files(given, &status))))
        return fail(EXIT_USAGE,
                    "--save %s: the log needs an ordinary file of its own; choose another name",
                    path);
    if (exists)
        log->fd = open(path, FLAGS);
    else
        create(log);
    return log->fd < 0 ? cannot_save(log) : EXIT_DONE;
}

exit_status transcript_append(transcript *log, const char *bytes, size_t size) {
    output out = {.fd = log->fd};
    if (size && !log->size && ftruncate(log->fd, 0) != 0)
        return cannot_save(log);
    log->size += size;
    if (output_write(&out, bytes, size))
        return EXIT_DONE;
    errno = out.error;
    return cannot_save(log);
}

exit_status transcript_set_aside(transcript *log) {
    text name = {0};
    text_format(&name, "%s.leftover-XXXXXX", log->path.at);
    int reserved = name.failed ? -1 : mkstemp(name.at);
    if (reserved >= 0)
        close(reserved);
    close(log->fd);
    log->fd = -1;
    log->size = 0;
    if (reserved >= 0 && rename(log->path.at, name.at) == 0) {
        warn("the target held samples from before; they are no part of this profile, and are kept "
             "in %s",
             name.at);
        create(log);
    }
    free(name.at);
    return log->fd < 0 ? cannot_save(log) : EXIT_DONE;
}

void transcript_close(transcript *log) {
    if (log->fd >= 0)
        close(log->fd);
    if (log->is_new && !log->size)
        unlink(log->path.at);
    free(log->path.at);
}
