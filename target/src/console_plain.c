/* The console without SCFW_REAL_TIME: it records version 1, and prints whole lines at once. */
#include "console.h"

#if !SCFW_REAL_TIME

/* Of about 480 bytes: a 4 KiB buffer in one call, and then it returns. */
enum { GROUPS_PER_POLL = 8 };

void scfw_say(scfw_console *console, scfw_reply reply) {
    size_t size;
    const char *line = scfw_reply_line(reply, &size);
    console->setup->config->write(line, size);
}

/* Runs in the interrupt, so that sampling ends on time however late the next poll is. */
static void store_until_limit(scfw_sampler *sampler, const scfw_context *context) {
    scfw_console *console = scfw_console_of(sampler);
    console->record(sampler, context);
    if (sampler->ticks >= console->tick_limit)
        sampler->running = false;
}

bool scfw_prepare_recording(scfw_console *console, const scfw_stack_method *method) {
    const scfw_console_config *setup = console->setup;
    if (!scfw_compact_init(&console->sampler, setup->config, method, setup->buffer, setup->size))
        return false;
    console->record = console->sampler.record;
    console->sampler.record = store_until_limit;
    return true;
}

void scfw_finish_recording(scfw_console *console) {
    console->setup->stop_timer(&console->sampler);
    if (console->streams)
        scfw_compact_print(&console->sampler);
    console->is_active = false;
    scfw_say(console, SCFW_REPLY_DONE);
}

void scfw_dump_recording(scfw_console *console) {
    scfw_compact_print(&console->sampler);
    scfw_say(console, SCFW_REPLY_DUMPED);
}

bool scfw_console_poll(scfw_console *console) {
    if (!console->is_active)
        return false;
    if (scfw_time_is_up(console)) {
        scfw_finish_recording(console);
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

#endif
