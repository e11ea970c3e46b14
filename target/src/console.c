/* What each of the `scfw` commands does, and its replies. */
#include "console.h"

#include "scale.h"

/* A sample takes hundreds of instructions, so more is a typing error. */
enum { HIGHEST_HZ = 100000 };

const char *scfw_reply_line(scfw_reply reply, size_t *size) {
    static const char *const lines[] = {
        [SCFW_REPLY_DUMPED] = "scfw: dumped\n",
        [SCFW_REPLY_DONE] = "scfw: done\n",
        [SCFW_REPLY_READY] = "scfw: ready\n",
        [SCFW_REPLY_RECORDING] = "scfw: recording\n",
        [SCFW_REPLY_BUSY] = "scfw: busy\n",
        [SCFW_REPLY_ALREADY_RECORDING] = "scfw: error: already recording; use scfw stop\n",
        [SCFW_REPLY_STILL_RECORDING] = "scfw: error: still recording; use scfw stop\n",
        [SCFW_REPLY_NOTHING_RECORDED] = "scfw: error: nothing recorded; use scfw record\n",
        [SCFW_REPLY_BAD_RATE] = "scfw: error: the rate must be 1 to 100000 Hz, and clock_hz set\n",
        [SCFW_REPLY_SMALL_BUFFER] = "scfw: error: the buffer is too small\n",
        [SCFW_REPLY_USAGE] =
            "scfw: error: use record|stream MS HZ [sparse|walked], stop, dump or status\n",
    };
    const char *line = lines[reply];
    size_t length = 0;
    while (line[length] != '\n')
        length++;
    *size = length + 1;
    return line;
}

bool scfw_refuse(scfw_console *console, scfw_reply reply) {
    scfw_say(console, reply);
    return false;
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
        return scfw_refuse(console, SCFW_REPLY_ALREADY_RECORDING);
    if (hz == 0 || hz > HIGHEST_HZ || clock_hz == 0)
        return scfw_refuse(console, SCFW_REPLY_BAD_RATE);

    console->streams = streams;
    console->tick_limit = SCFW_NO_TICK_LIMIT;
    if (milliseconds > 0)
        console->tick_limit = scfw_scale(milliseconds, clock_hz, SCFW_MS_PER_SECOND);
    if (!scfw_prepare_recording(console, method))
        return scfw_refuse(console, SCFW_REPLY_SMALL_BUFFER);
#if SCFW_SMP
    if (!scfw_prepare_other_cpus(console, method)) {
        console->record = NULL; /* the first CPU's last recording is gone, so none can be dumped */
        return scfw_refuse(console, SCFW_REPLY_SMALL_BUFFER);
    }
#endif

    scfw_compact *recording = console->sampler.storage;
    recording->has_streamed = streams;
    console->is_active = true;
    scfw_say(console, SCFW_REPLY_RECORDING);
    setup->start_timer(&console->sampler, period_for(hz, clock_hz));
#if SCFW_SMP
    scfw_start_other_cpus(console, period_for(hz, clock_hz));
#endif
    return true;
}

void scfw_console_stop(scfw_console *console) {
    if (console->is_active)
        scfw_finish_recording(console);
    else
        scfw_say(console, SCFW_REPLY_DONE);
}

bool scfw_console_dump(scfw_console *console) {
    if (console->is_active)
        return scfw_refuse(console, SCFW_REPLY_STILL_RECORDING);
    if (!console->record)
        return scfw_refuse(console, SCFW_REPLY_NOTHING_RECORDED);
    scfw_dump_recording(console);
    return true;
}

void scfw_console_status(const scfw_console *console) {
    /* No console is constant, though this call changes nothing but the replies that wait. */
    scfw_console *own = scfw_console_of(&console->sampler);
    scfw_say(own, console->is_active ? SCFW_REPLY_BUSY : SCFW_REPLY_READY);
}
