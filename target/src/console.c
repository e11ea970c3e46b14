#include "scfw_console.h"

enum { GROUPS_PER_POLL = 8, WORD_LIMIT = 6, HIGHEST_HZ = 100000 };

#define SAY(console, line) (console)->setup->config->write("scfw: " line "\n", sizeof "scfw: " line)
#define REFUSE(console, cause) (SAY(console, "error: " cause), false)

static void record_until_limit(scfw_sampler *sampler, const scfw_context *context) {
    scfw_console *console = (scfw_console *)((uintptr_t)sampler - offsetof(scfw_console, sampler));
    console->record(sampler, context);
    if (sampler->ticks >= console->tick_limit)
        sampler->running = false;
}

bool scfw_console_record(scfw_console *console, uint32_t milliseconds, uint32_t hz, bool streams,
                         const scfw_stack_method *method) {
    const scfw_console_config *setup = console->setup;
    uint32_t clock_hz = setup->config->clock_hz;
    if (console->is_active)
        return REFUSE(console, "already recording; use scfw stop");
    if (!hz || hz > HIGHEST_HZ || !clock_hz)
        return REFUSE(console, "the rate must be 1 to 100000 Hz, and clock_hz set");
    if (!scfw_compact_init(&console->sampler, setup->config, method, setup->buffer, setup->size))
        return REFUSE(console, "the buffer is too small");
    console->record = console->sampler.record;
    console->tick_limit = (uint64_t)milliseconds * clock_hz / 1000;
    if (milliseconds)
        console->sampler.record = record_until_limit;
    console->is_active = true;
    console->streams = streams;
    SAY(console, "recording");
    if (streams)
        scfw_compact_stream(&console->sampler);
    setup->start_timer(&console->sampler, hz < clock_hz ? (clock_hz + hz / 2) / hz : 1);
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
    if (console->is_active && !console->sampler.running)
        scfw_console_stop(console);
    for (int left = GROUPS_PER_POLL; left && console->is_active && console->streams; left--)
        if (!scfw_compact_stream(&console->sampler))
            break;
    return console->is_active;
}

static bool is_word(const char *word, const char *wanted) {
    while (*word && *word == *wanted)
        word++, wanted++;
    return *word == *wanted;
}

static bool parse_number(const char *word, uint32_t *number) {
    unsigned digits = 0;
    for (*number = 0; digits < 9 && word[digits] >= '0' && word[digits] <= '9'; digits++)
        *number = *number * 10 + (uint32_t)(word[digits] - '0');
    return digits && !word[digits];
}

static const scfw_stack_method *method_named(const char *word) {
#ifdef SCFW_STACKS_SPARSE
    if (is_word(word, "sparse"))
        return SCFW_STACKS_SPARSE;
#endif
    return is_word(word, "walked") ? SCFW_STACKS_WALKED : NULL;
}

bool scfw_console_run(scfw_console *console, size_t count, const char *const *words) {
    const scfw_stack_method *method = count == 5 ? method_named(words[4]) : SCFW_STACKS_DEFAULT;
    uint32_t milliseconds, hz;
    if (count == 2 && is_word(words[1], "dump"))
        return scfw_console_dump(console);
    if (count == 2 && is_word(words[1], "stop"))
        scfw_console_stop(console);
    else if (count == 2 && is_word(words[1], "status"))
        scfw_console_status(console);
    else if ((count == 4 || count == 5) && method &&
             (is_word(words[1], "record") || is_word(words[1], "stream")) &&
             parse_number(words[2], &milliseconds) && parse_number(words[3], &hz))
        return scfw_console_record(console, milliseconds, hz, *words[1] == 's', method);
    else
        return REFUSE(console, "use record|stream MS HZ [sparse|walked], stop, dump or status");
    return true;
}

static void run_typed_line(scfw_console *console) {
    const char *words[WORD_LIMIT];
    size_t count = 0;
    char *line = console->typed;
    for (size_t i = 0; i < console->typed_count; i++) {
        if (line[i] == ' ')
            line[i] = '\0';
        else if ((!i || !line[i - 1]) && count < WORD_LIMIT)
            words[count++] = line + i;
    }
    line[console->typed_count] = '\0';
    if (count && is_word(words[0], "scfw"))
        scfw_console_run(console, count, words);
}

void scfw_console_receive(scfw_console *console, char byte) {
    bool is_too_long = console->typed_count == sizeof console->typed;
    if (byte == '\r' || byte == '\n') {
        if (!is_too_long)
            run_typed_line(console);
        console->typed_count = 0;
    } else if (!is_too_long && byte >= ' ' && byte <= '~') {
        console->typed[console->typed_count++] = byte;
    }
}
