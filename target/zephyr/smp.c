/* Gives each further CPU a console, and has it start and stop its own timer, which no other CPU can
 * reach. The kernel's interrupt between CPUs carries that request. */
#include "alarm.h"
#include "glue.h"

#include <zephyr/init.h>
#include <zephyr/sys/barrier.h>

typedef struct {
    scfw_console console;
    scfw_console_config setup;
    scfw_config config;
    scfw_range interrupt_stack;
    uintptr_t buffer[CONFIG_SCFW_BUFFER_SIZE / sizeof(uintptr_t)];
} other_cpu;

static other_cpu other_cpus[SCFW_CPU_LIMIT - 1];

scfw_console *scfw_console_of_cpu(unsigned cpu) {
    return cpu == 0 ? &scfw_zephyr_console : &other_cpus[cpu - 1].console;
}

static void add_cpu(unsigned number) {
    scfw_console *first = &scfw_zephyr_console;
    other_cpu *cpu = &other_cpus[number - 1];
    cpu->interrupt_stack = scfw_interrupt_stack(number);

    cpu->config = *first->setup->config;
    cpu->config.cpu = (uint8_t)number;
    cpu->config.stacks = &cpu->interrupt_stack;
    cpu->config.stack_count = 1;
    cpu->config.clock_hz = scfw_alarm_describe().hz;

    cpu->setup = *first->setup;
    cpu->setup.config = &cpu->config;
    cpu->setup.buffer = cpu->buffer;
    cpu->setup.size = sizeof cpu->buffer;

    cpu->console.setup = &cpu->setup;
    cpu->console.real_time = first->real_time;
    scfw_console_add_cpu(first, &cpu->console);
}

void scfw_add_other_cpus(void) {
    for (unsigned number = 1; number < arch_num_cpus(); number++)
        add_cpu(number);
}

void scfw_alert_cpus(void) {
    unsigned key = arch_irq_lock();
    barrier_dsync_fence_full(); /* the samplers' memory before the interrupt controller's */
    arch_sched_broadcast_ipi();
    scfw_follow_sampler();
    arch_irq_unlock(key);
}

void __real_z_sched_ipi(void);

/* The linker routes the kernel's handler through here. */
void __wrap_z_sched_ipi(void) {
    unsigned key = arch_irq_lock();
    scfw_follow_sampler();
    arch_irq_unlock(key);
    __real_z_sched_ipi();
}

/* A recording from boot has started before the other CPUs did. */
static int alert_started_cpus(void) {
    scfw_alert_cpus();
    return 0;
}

SYS_INIT(alert_started_cpus, SMP, 0);
