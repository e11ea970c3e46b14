/* The `scfw` commands: what each does, and how a typed line becomes one. */
#include "scfw_console.h"

enum {
    GROUPS_PER_POLL = 8, /* of about 480 bytes: a 4 KiB buffer in one call, and then it returns */
    HIGHEST_HZ = 100000, /* a sample takes hundreds of instructions, so more is a typing error */
    LONGEST_NUMBER = 9,  /* digits that cannot overflow 32 bits */
    MILLISECONDS_PER_SECOND = 1000,
};

/* Where each word stands in "scfw record MS HZ METHOD". */
enum { WORD_PROGRAM, WORD_COMMAND, WORD_MILLISECONDS, WORD_HZ, WORD_METHOD };

/* One more than the longest command has, so that an extra word is noticed. */
enum { WORD_LIMIT = WORD_METHOD + 2 };

static void write_line(const scfw_console *console, const char *line, size_t size) {
    console->setup->config->write(line, size);
}

static bool write_refusal(const scfw_console *console, const char *line, size_t size) {
    write_line(console, line, size);
    return false;
}

/* Both take a string literal, whose length the compiler knows. REFUSE is always false. */
#define WITH_LENGTH(literal) literal, sizeof literal - 1
#define SAY(console, text) write_line(console, WITH_LENGTH("scfw: " text "\n"))
#define REFUSE(console, cause) write_refusal(console, WITH_LENGTH("scfw: error: " cause "\n"))

static scfw_console *console_of(scfw_sampler *sampler) {
    return (scfw_console *)((uintptr_t)sampler - offsetof(scfw_console, sampler));
}

/* Runs in the interrupt, so that sampling ends on time however late the next poll is. */
static void store_until_limit(scfw_sampler *sampler, const scfw_context *context) {
    scfw_console *console = console_of(sampler);
    console->record(sampler, context);
    if (sampler->ticks >= console->tick_limit)
        sampler->running = false;
}

/* To the nearest tick, and at least one. */
static uint32_t period_for(uint32_t hz, uint32_t clock_hz) {
    if (hz >= clock_hz)
        return 1;
    return (clock_hz + hz / 2) / hz;
}

bool scfw_console_record(scfw_console *console, uint32_t milliseconds, uint32_t hz, bool streams,
                         const scfw_stack_method *method) {
    const scfw_console_config *setup = console->setup;
    uint32_t clock_hz = setup->config->clock_hz;
    if (console->is_active)
        return REFUSE(console, "already recording; use scfw stop");
    if (hz == 0 || hz > HIGHEST_HZ || clock_hz == 0)
        return REFUSE(console, "the rate must be 1 to 100000 Hz, and clock_hz set");
    if (!scfw_compact_init(&console->sampler, setup->config, method, setup->buffer, setup->size))
        return REFUSE(console, "the buffer is too small");

    console->record = console->sampler.record;
    console->tick_limit = (uint64_t)milliseconds * clock_hz / MILLISECONDS_PER_SECOND;
    if (milliseconds > 0)
        console->sampler.record = store_until_limit;
    console->is_active = true;
    console->streams = streams;
    SAY(console, "recording");

    /* This prints nothing yet, but marks the recording as streamed. */
    if (streams)
        scfw_compact_stream(&console->sampler);
    setup->start_timer(&console->sampler, period_for(hz, clock_hz));
    return true;
}

void scfw_console_stop(scfw_console *console) {
    if (console->is_active) {
        console->setup->stop_timer(&console->sampler);
        if (console->streams)
            scfw_compact_print(&console->sampler);
    }
    console->is_active = false;
    SAY(console, "done");
}

bool scfw_console_dump(scfw_console *console) {
    if (console->is_active)
        return REFUSE(console, "still recording; use scfw stop");
    if (!console->record)
        return REFUSE(console, "nothing recorded; use scfw record");
    scfw_compact_print(&console->sampler);
    SAY(console, "dumped");
    return true;
}

void scfw_console_status(const scfw_console *console) {
    if (console->is_active)
        SAY(console, "busy");
    else
        SAY(console, "ready");
}

bool scfw_console_poll(scfw_console *console) {
    if (!console->is_active)
        return false;
    if (!console->sampler.running) {
        scfw_console_stop(console);
        return false;
    }
    if (!console->streams)
        return true;
    for (unsigned group = 0; group < GROUPS_PER_POLL; group++) {
        if (!scfw_compact_stream(&console->sampler))
            break;
    }
    return true;
}

static bool is_word(const char *word, const char *wanted) {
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
    if (is_word(word, "sparse"))
        return SCFW_STACKS_SPARSE;
#endif
    return is_word(word, "walked") ? SCFW_STACKS_WALKED : NULL;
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

    request->streams = is_word(words[WORD_COMMAND], "stream");
    if (!request->streams && !is_word(words[WORD_COMMAND], "record"))
        return false;
    if (!parse_number(words[WORD_MILLISECONDS], &request->milliseconds))
        return false;
    return parse_number(words[WORD_HZ], &request->hz);
}

bool scfw_console_run(scfw_console *console, size_t count, const char *const *words) {
    if (count == WORD_COMMAND + 1) {
        const char *command = words[WORD_COMMAND];
        if (is_word(command, "dump"))
            return scfw_console_dump(console);
        if (is_word(command, "stop")) {
            scfw_console_stop(console);
            return true;
        }
        if (is_word(command, "status")) {
            scfw_console_status(console);
            return true;
        }
    }
    recording_request request;
    if (!parse_request(count, words, &request))
        return REFUSE(console, "use record|stream MS HZ [sparse|walked], stop, dump or status");
    return scfw_console_record(console, request.milliseconds, request.hz, request.streams,
                               request.method);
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

static void run_typed_line(scfw_console *console) {
    const char *words[WORD_LIMIT];
    size_t count = split_words(console->typed, console->typed_count, words);
    if (count > 0 && is_word(words[WORD_PROGRAM], "scfw"))
        scfw_console_run(console, count, words);
}

static bool is_printable(char byte) {
    return byte >= ' ' && byte <= '~';
}

void scfw_console_receive(scfw_console *console, char byte) {
    /* A full buffer has no room for the NUL, so its line is ignored whole. */
    bool is_too_long = console->typed_count == sizeof console->typed;
    if (byte == '\r' || byte == '\n') {
        if (!is_too_long)
            run_typed_line(console);
        console->typed_count = 0;
    } else if (!is_too_long && is_printable(byte)) {
        console->typed[console->typed_count] = byte;
        console->typed_count++;
    }
}
