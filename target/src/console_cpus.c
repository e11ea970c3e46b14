/* Makes the consoles of several CPUs work as one. The first takes the commands, and whatever runs
 * its steps prints for all, on any CPU. Each of the others only fills a buffer of its own.
 *
 * No CPU waits for a lock. A ring has one writer and one reader, and SCFW_BARRIER orders them. The
 * rest of a recording passes from its CPU to the printer when scfw_stop_cpus has seen that CPU
 * outside its interrupt. */
#include "timed.h"

#if SCFW_SMP

/* 2^32 divided by the golden ratio, which spreads the CPUs' seeds evenly. With the same seed they
 * would all be interrupted at the same moments. */
#define SEED_STEP 0x9e3779b9U

/* Once one CPU has finished, the others get half a second. That is more than a late start or masked
 * interrupts delay them, and less than `record` waits for an answer. */
enum { WAITS_PER_SECOND = 2 };

void scfw_console_add_cpu(scfw_console *console, scfw_console *other) {
    scfw_console *last = console;
    while (last->next_cpu)
        last = last->next_cpu;
    last->next_cpu = other;
    other->first_cpu = console;
}

unsigned scfw_count_cpus(const scfw_console *console) {
    unsigned count = 0;
    for (const scfw_console *cpu = scfw_first_cpu(console); cpu; cpu = cpu->next_cpu)
        count++;
    return count;
}

/* This writes its count and then reads `running`, and scfw_stop_cpus does the opposite. So at
 * least one of the two sees what the other has written. */
bool scfw_console_enter_interrupt(scfw_console *console) {
    console->interrupt_edges++;
    SCFW_BARRIER();
    bool is_running = console->sampler.running;
    SCFW_BARRIER();
    return is_running;
}

void scfw_console_leave_interrupt(scfw_console *console) {
    SCFW_BARRIER();
    console->interrupt_edges++;
}

static bool is_in_interrupt(uint32_t interrupt_edges) {
    return interrupt_edges % 2 == 1;
}

bool scfw_prepare_other_cpus(scfw_console *console, const scfw_stack_method *method) {
    const scfw_compact *first_recording = console->sampler.storage;
    console->printing_cpu = console;
    console->awaits_other_cpus = false;
    for (scfw_console *cpu = console->next_cpu; cpu; cpu = cpu->next_cpu) {
        cpu->streams = console->streams;
        cpu->tick_limit = console->tick_limit;
        if (!scfw_prepare_recording(cpu, method))
            return false;

        unsigned number = cpu->setup->config->cpu;
        scfw_compact *recording = cpu->sampler.storage;
        recording->has_streamed = console->streams;
        recording->recording_id = first_recording->recording_id + number;
        cpu->sampler.random = console->sampler.random + number * SEED_STEP;
    }
    return true;
}

void scfw_start_other_cpus(scfw_console *console, uint32_t period) {
    for (scfw_console *cpu = console->next_cpu; cpu; cpu = cpu->next_cpu)
        cpu->setup->start_timer(&cpu->sampler, period);
}

/* During a sample its time may be half written, so the answer is then left to the next step. */
static bool has_reached_limit(const scfw_console *cpu) {
    uint32_t edges = cpu->interrupt_edges;
    SCFW_BARRIER();
    bool is_up = scfw_time_is_up(cpu);
    SCFW_BARRIER();
    return is_up && !is_in_interrupt(edges) && edges == cpu->interrupt_edges;
}

static bool has_waited_for_other_cpus(scfw_console *console) {
    const scfw_real_time_config *real_time = scfw_real_time_of(console);
    if (!real_time->clock)
        return true;
    uint32_t now = real_time->clock();
    if (!console->awaits_other_cpus)
        console->first_finish = now;
    console->awaits_other_cpus = true;
    return now - console->first_finish >= real_time->clock_hz / WAITS_PER_SECOND;
}

bool scfw_time_is_up_on_cpus(scfw_console *console) {
    unsigned finished = 0;
    for (const scfw_console *cpu = console; cpu; cpu = cpu->next_cpu) {
        if (has_reached_limit(cpu))
            finished++;
    }
    if (finished == 0)
        return false;
    if (finished == scfw_count_cpus(console))
        return true;
    return has_waited_for_other_cpus(console);
}

void scfw_stop_cpus(scfw_console *console) {
    for (scfw_console *cpu = console; cpu; cpu = cpu->next_cpu)
        cpu->setup->stop_timer(&cpu->sampler);
    SCFW_BARRIER();
    for (scfw_console *cpu = console; cpu; cpu = cpu->next_cpu) {
        while (is_in_interrupt(cpu->interrupt_edges)) {
        }
        SCFW_BARRIER();
        /* The host compares the CPUs' times, and a late last sample must not make the others short.
         */
        if (cpu->sampler.ticks > cpu->tick_limit)
            cpu->sampler.ticks = cpu->tick_limit;
        const struct scfw_mark_hooks *marks = scfw_find_mark_hooks();
        if (marks)
            marks->stop(cpu);
        scfw_close_group(cpu->sampler.storage);
        cpu->timed->printer.is_finishing = true;
    }
}

void scfw_rewind_other_cpus(scfw_console *console) {
    console->printing_cpu = console;
    for (scfw_console *cpu = console->next_cpu; cpu; cpu = cpu->next_cpu) {
        scfw_rewind_printer(cpu);
        cpu->timed->printer.is_finishing = true;
    }
}

void scfw_copy_checksums(scfw_console *console) {
    const scfw_console *first = console->first_cpu;
    if (!scfw_has_checksums(first))
        return;
    const scfw_compact *from = first->sampler.storage;
    const scfw_compact *to = console->sampler.storage;
    /* `volatile` keeps the compiler from turning the loop into a call to memcpy. */
    volatile uint32_t *checksums = to->checksums;
    for (uint32_t part = 0; part < first->checksum_part; part++)
        checksums[part] = from->checksums[part];
    console->checksum_part = first->checksum_part;
    console->checksum_sum = first->checksum_sum;
}

/* A CPU keeps the turn for a whole record. A reader then knows from the first header that the
 * recordings after it belong to the same run. */
static bool print_step_in_turn(scfw_console *console) {
    scfw_console *cpu = console->printing_cpu;
    bool has_worked = scfw_print_step(cpu);
    if (cpu != console && cpu->unsent_size > 0) {
        console->unsent = cpu->unsent;
        console->unsent_size = cpu->unsent_size;
        cpu->unsent_size = 0;
    }
    if (scfw_is_between_records(cpu))
        console->printing_cpu = cpu->next_cpu ? cpu->next_cpu : console;
    return has_worked;
}

bool scfw_print_step_of_a_cpu(scfw_console *console) {
    const scfw_console *first_asked = console->printing_cpu;
    do {
        if (print_step_in_turn(console))
            return true;
    } while (console->printing_cpu != first_asked);
    return false;
}

#endif
