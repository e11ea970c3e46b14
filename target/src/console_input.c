/* Turns a typed line, or a shell's words, into one of the console's commands. */
#include "console.h"

enum { LONGEST_NUMBER = 9 }; /* digits that cannot overflow 32 bits */

/* Where each word stands in "scfw record MS HZ METHOD". */
enum { WORD_PROGRAM, WORD_COMMAND, WORD_MILLISECONDS, WORD_HZ, WORD_METHOD };

/* One more than the longest command has, so that an extra word is noticed. */
enum { WORD_LIMIT = WORD_METHOD + 2 };

bool scfw_is_word(const char *word, const char *wanted) {
    while (*word != '\0' && *word == *wanted) {
        word++;
        wanted++;
    }
    return *word == *wanted;
}

static bool parse_number(const char *word, uint32_t *number) {
    uint32_t value = 0;
    unsigned length = 0;
    while (length < LONGEST_NUMBER && word[length] >= '0' && word[length] <= '9') {
        value = value * 10 + (uint32_t)(word[length] - '0');
        length++;
    }
    *number = value;
    return length > 0 && word[length] == '\0';
}

static const scfw_stack_method *method_named(const char *word) {
#ifdef SCFW_STACKS_SPARSE
    if (scfw_is_word(word, "sparse"))
        return SCFW_STACKS_SPARSE;
    if (!SCFW_CONSOLE_WALKED)
        return NULL;
#endif
    return scfw_is_word(word, "walked") ? SCFW_STACKS_WALKED : NULL;
}

/* What `record` and `stream` ask for. */
typedef struct {
    uint32_t milliseconds, hz;
    bool streams;
    const scfw_stack_method *method;
} recording_request;

static bool parse_request(size_t count, const char *const *words, recording_request *request) {
    if (count == WORD_HZ + 1)
        request->method = SCFW_STACKS_DEFAULT;
    else if (count == WORD_METHOD + 1)
        request->method = method_named(words[WORD_METHOD]);
    else
        return false;
    if (!request->method)
        return false;

    request->streams = scfw_is_word(words[WORD_COMMAND], "stream");
    if (!request->streams && !scfw_is_word(words[WORD_COMMAND], "record"))
        return false;
    if (!parse_number(words[WORD_MILLISECONDS], &request->milliseconds))
        return false;
    return parse_number(words[WORD_HZ], &request->hz);
}

bool scfw_console_run(scfw_console *console, size_t count, const char *const *words) {
    if (count == WORD_COMMAND + 1) {
        const char *command = words[WORD_COMMAND];
        if (scfw_is_word(command, "dump"))
            return scfw_console_dump(console);
        if (scfw_is_word(command, "stop")) {
            scfw_console_stop(console);
            return true;
        }
        if (scfw_is_word(command, "status")) {
            scfw_console_status(console);
            return true;
        }
    }
    recording_request request;
    if (parse_request(count, words, &request))
        return scfw_console_record(console, request.milliseconds, request.hz, request.streams,
                                   request.method);
    const struct scfw_mark_hooks *marks = scfw_find_mark_hooks();
    if (marks)
        return marks->run(console, count, words);
    return scfw_refuse(console, SCFW_REPLY_USAGE);
}

/* Cuts the line at its spaces, in place. Returns how many words it found, up to WORD_LIMIT. */
static size_t split_words(char *line, size_t length, const char **words) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        if (line[i] == ' ') {
            line[i] = '\0';
            continue;
        }
        bool starts_word = i == 0 || line[i - 1] == '\0';
        if (starts_word && count < WORD_LIMIT) {
            words[count] = &line[i];
            count++;
        }
    }
    line[length] = '\0';
    return count;
}

void scfw_run_typed_line(scfw_console *console) {
    const char *words[WORD_LIMIT];
    size_t count = split_words(console->typed, console->typed_count, words);
    scfw_console_run(console, count, words);
    console->typed_count = 0;
    SCFW_BARRIER();
    console->has_command = false;
}

/* Whether the line's first word is "scfw". Leading spaces are not kept. */
static bool is_command(const scfw_console *console) {
    static const char program[] = "scfw";
    size_t length = sizeof program - 1;
    if (console->typed_count < length)
        return false;
    for (size_t i = 0; i < length; i++) {
        if (console->typed[i] != program[i])
            return false;
    }
    return console->typed_count == length || console->typed[length] == ' ';
}

/* A full buffer has no room for the NUL, so its line is ignored whole. */
static bool is_too_long(const scfw_console *console) {
    return console->typed_count == sizeof console->typed;
}

static void end_typed_line(scfw_console *console) {
    if (is_too_long(console) || !is_command(console)) {
        console->typed_count = 0;
        return;
    }
    SCFW_BARRIER();
    console->has_command = true;
    if (!scfw_leaves_work_to_steps(console))
        scfw_run_typed_line(console);
}

static bool is_printable(char byte) {
    return byte >= ' ' && byte <= '~';
}

void scfw_console_receive(scfw_console *console, char byte) {
    if (console->has_command)
        return;
    if (byte == '\r' || byte == '\n') {
        end_typed_line(console);
        return;
    }
    bool is_leading_space = byte == ' ' && console->typed_count == 0;
    if (is_too_long(console) || !is_printable(byte) || is_leading_space)
        return;
    console->typed[console->typed_count] = byte;
    console->typed_count++;
}
