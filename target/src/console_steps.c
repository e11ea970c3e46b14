/* The real-time console's work, cut into steps: commands, replies, printing and sending. */
#include "timed.h"

#if SCFW_REAL_TIME

/* Enough for the groups of a 4 KiB buffer, at 6 bytes a step and a few steps more for each line. */
enum { STEPS_PER_POLL = 1024 };

const scfw_real_time_config scfw_real_time_defaults = {.send = NULL};

/* scfw_mark.h defines this in the firmware's files. */
extern const struct scfw_mark_hooks *const scfw_linked_mark_hooks __attribute__((weak));

const struct scfw_mark_hooks *scfw_find_mark_hooks(void) {
    /* As data. Code would take a weak symbol's address from a global offset table on AArch64, and
     * many a firmware's start-up code does not set one up. */
    static const struct scfw_mark_hooks *const *const volatile address = &scfw_linked_mark_hooks;
    const struct scfw_mark_hooks *const *linked = address;
    return linked ? *linked : NULL;
}

static uint16_t reply_bit(scfw_reply reply) {
    return (uint16_t)(1U << reply);
}

static scfw_step_result send_some(scfw_console *console) {
    size_t sent = console->unsent_size;
    if (scfw_leaves_work_to_steps(console))
        sent = console->real_time->send(console->unsent, console->unsent_size);
    else
        console->setup->config->write(console->unsent, console->unsent_size);
    console->unsent += sent;
    console->unsent_size -= sent;
    return sent > 0 ? SCFW_WORKED : SCFW_LINK_IS_FULL;
}

static void take_next_reply(scfw_console *console) {
    scfw_reply reply = SCFW_REPLY_DUMPED;
    while (!(console->replies & reply_bit(reply)))
        reply++;
    size_t size;
    console->unsent = scfw_reply_line(reply, &size);
    console->unsent_size = size;
    console->replies &= (uint16_t)~reply_bit(reply);
}

void scfw_say(scfw_console *console, scfw_reply reply) {
    if (scfw_leaves_work_to_steps(console)) {
        console->replies |= reply_bit(reply);
        return;
    }
    size_t size;
    const char *line = scfw_reply_line(reply, &size);
    console->setup->config->write(line, size);
}

static void become_inactive(scfw_console *console) {
    console->replies |= console->closing_replies;
    console->closing_replies = 0;
    console->is_active = false;
}

static bool is_recording(const scfw_console *console) {
    return console->is_active && !console->timed->printer.is_finishing;
}

#if SCFW_SMP
#define print_step scfw_print_step_of_a_cpu
#define time_is_up scfw_time_is_up_on_cpus
#define stop_sampling scfw_stop_cpus
#else
#define print_step scfw_print_step
#define time_is_up scfw_time_is_up

static void stop_sampling(scfw_console *console) {
    console->setup->stop_timer(&console->sampler);
    const struct scfw_mark_hooks *marks = scfw_find_mark_hooks();
    if (marks)
        marks->stop(console);
    scfw_close_group(console->sampler.storage);
    console->timed->printer.is_finishing = true;
}
#endif

/* During a dump or the end of a stream, this only adds the reply. */
static void end_recording(scfw_console *console) {
    console->closing_replies |= reply_bit(SCFW_REPLY_DONE);
    if (is_recording(console))
        stop_sampling(console);
}

/* A recording into the buffer prints nothing until a dump is asked for. */
static bool has_more_to_print(const scfw_console *console) {
    bool is_dumping = console->closing_replies & reply_bit(SCFW_REPLY_DUMPED);
    return console->streams || is_dumping;
}

static scfw_step_result do_recording_step(scfw_console *console) {
    if (is_recording(console)) {
        if (!time_is_up(console))
            return print_step(console) ? SCFW_WORKED : SCFW_NOTHING_TO_DO;
        end_recording(console);
        return SCFW_WORKED;
    }
    if (has_more_to_print(console) && print_step(console))
        return SCFW_WORKED;
    become_inactive(console);
    return SCFW_WORKED;
}

scfw_step_result scfw_do_step(scfw_console *console) {
    /* A command comes first, since input is dropped while one waits. */
    if (console->has_command && scfw_leaves_work_to_steps(console)) {
        scfw_run_typed_line(console);
        return SCFW_WORKED;
    }
    if (console->unsent_size > 0)
        return send_some(console);
    if (console->replies) {
        take_next_reply(console);
        return SCFW_WORKED;
    }
    return console->is_active ? do_recording_step(console) : SCFW_NOTHING_TO_DO;
}

/* Without a `send` function, a command returns when its work is done. */
static void finish_command(scfw_console *console) {
    if (scfw_leaves_work_to_steps(console))
        return;
    while (scfw_do_step(console) != SCFW_NOTHING_TO_DO) {
    }
}

void scfw_finish_recording(scfw_console *console) {
    end_recording(console);
    finish_command(console);
}

void scfw_dump_recording(scfw_console *console) {
    scfw_rewind_printer(console);
    console->timed->printer.is_finishing = true;
#if SCFW_SMP
    scfw_rewind_other_cpus(console);
#endif
    console->closing_replies = reply_bit(SCFW_REPLY_DUMPED);
    console->is_active = true;
    finish_command(console);
}

bool scfw_prepare_recording(scfw_console *console, const scfw_stack_method *method) {
    const scfw_console_config *setup = console->setup;
    if (!scfw_lay_out_recording(&console->sampler, setup->config, method, setup->buffer,
                                setup->size))
        return false;

    /* The checksums are not there yet to tell two firmwares' first recordings apart. */
    scfw_compact *recording = console->sampler.storage;
    recording->recording_id ^= (uint32_t)recording->code_end;

    console->timed = (scfw_timed *)console->timed_room;
    scfw_clear((uint8_t *)console->timed, offsetof(scfw_timed, printer));
    scfw_start_timed_recorder(console);
    const struct scfw_mark_hooks *marks = scfw_find_mark_hooks();
    if (marks)
        marks->start(console);
    scfw_rewind_printer(console);
    scfw_check_kept_checksums(console);
    if (!scfw_leaves_work_to_steps(console)) {
        while (!scfw_has_checksums(console))
            scfw_checksum_step(console);
    }
    return true;
}

bool scfw_console_poll(scfw_console *console) {
    scfw_begin_work(console, SCFW_APPLICATION_TIME, __builtin_frame_address(0));
    for (unsigned step = 0; step < STEPS_PER_POLL; step++) {
        if (scfw_do_step(console) != SCFW_WORKED)
            break;
    }
    if (!is_recording(console))
        finish_command(console);
    scfw_end_work(console);
    return scfw_has_work(console);
}

#endif
