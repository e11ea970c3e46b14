#include "base/source.h"

#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_with_errno(source *in, const char *action) {
    const char *remedy = errno == EACCES ? "check its permissions" : "check the path";
    return errno != ENOMEM && diag_fail(in->log, SCFW_BAD_INPUT, "%s: cannot %s: %s; %s", in->name,
                                        action, strerror(errno), remedy);
}

static bool read_some(source *in, void *buffer, size_t capacity, size_t *size) {
    ssize_t got;
    do
        got = in->seekable
                  ? pread(in->file.descriptor, buffer, capacity, (off_t)(in->start + in->offset))
                  : read(in->file.descriptor, buffer, capacity);
    while (got < 0 && errno == EINTR);
    *size = got < 0 ? 0 : (size_t)got;
    in->offset += *size;
    return got >= 0 || fail_with_errno(in, "read");
}

static bool read_head(source *in) {
    char *head = malloc(SOURCE_HEAD_SIZE);
    in->head.at = head;
    for (size_t got = 1; head && got && in->head.size < SOURCE_HEAD_SIZE; in->head.size += got)
        if (!read_some(in, head + in->head.size, SOURCE_HEAD_SIZE - in->head.size, &got))
            return false;
    in->offset = 0;
    return head != NULL;
}

bool source_open(source *in, const char *path, diag *log) {
    bool is_stdin = !strcmp(path, "-");
    *in = (source){.name = strdup(is_stdin ? "standard input" : path), .log = log};
    if (!in->name)
        return false;
    is_stdin ? os_open_standard_input(&in->file) : os_open_for_reading(&in->file, path);
    struct stat status;
    if (in->file.descriptor < 0 || fstat(in->file.descriptor, &status) != 0)
        return fail_with_errno(in, "open");
    off_t start =
        S_ISREG(status.st_mode) && status.st_size ? lseek(in->file.descriptor, 0, SEEK_CUR) : -1;
    in->seekable = start >= 0 && start <= status.st_size;
    if (in->seekable) {
        in->start = (uint64_t)start;
        in->size = (uint64_t)(status.st_size - start);
    }
    return read_head(in);
}

static void spool(source *in, const void *bytes, size_t size) {
    if (!in->spool)
        in->spool = tmpfile();
    if (in->spool && pwrite(fileno(in->spool), bytes, size, (off_t)in->spooled) == (ssize_t)size)
        in->spooled += size;
    else
        in->forgetful = true;
}

static bool read_spooled(source *in, void *buffer, size_t capacity, size_t *size) {
    ssize_t got = pread(fileno(in->spool), buffer, capacity, (off_t)(in->offset - in->head.size));
    if (got <= 0)
        return fail_with_errno(in, "read its temporary copy");
    *size = (size_t)got;
    in->offset += *size;
    return true;
}

bool source_read(source *in, void *buffer, size_t capacity, size_t *size) {
    if (in->offset < in->head.size || in->head.size < SOURCE_HEAD_SIZE) {
        *size = MIN(capacity, in->head.size - (size_t)in->offset);
        memcpy(buffer, in->head.at + in->offset, *size);
        in->offset += *size;
        return true;
    }
    if (in->offset < in->head.size + in->spooled)
        return read_spooled(in, buffer, capacity, size);
    if (!read_some(in, buffer, capacity, size))
        return false;
    if (!in->seekable && !in->forgetful && *size)
        spool(in, buffer, *size);
    if (in->log->on_progress)
        in->log->on_progress(in->log->progress_context, in->name, in->offset, in->size);
    return true;
}

bool source_read_all(source *in, size_t limit, char **bytes, size_t *size) {
    VEC(char) all = {0};
    size_t got = 1;
    source_forget(in);
    in->offset = 0;
    while (got && all.count <= limit && VEC_RESERVE(&all, SOURCE_HEAD_SIZE) &&
           source_read(in, all.at + all.count, SOURCE_HEAD_SIZE, &got))
        all.count += got;
    *bytes = all.at;
    *size = all.count;
    if (all.count > limit)
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: larger than %zu MiB, the limit for this kind of file; check that it "
                         "is the right one",
                         in->name, limit >> 20);
    return !got && in->log->status == SCFW_OK;
}

void source_forget(source *in) {
    in->forgetful = true;
}

bool source_rewind(source *in) {
    if (!in->seekable && in->offset > in->head.size + in->spooled)
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: needs a second reading, and no temporary copy could be kept; save it "
                         "to a file first",
                         in->name);
    in->offset = 0;
    return true;
}

void source_close(source *in) {
    os_close(&in->file);
    if (in->spool)
        fclose(in->spool);
    free((char *)in->head.at);
    free(in->name);
    *in = (source){0};
}
