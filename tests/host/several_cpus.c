/* A board with three CPUs, which are threads of the host, and a console on standard input and
 * output. CPU n runs nothing but function n + 1 of support/toy.py. CPU 1 makes a mark in each
 * period.
 *
 *     several_cpus BUFFER_BYTES WORKING_CPUS [COMMAND]
 */
#define SCFW_SMP 1
#include "scfw_mark.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { CPU_COUNT = 3, CLOCK_HZ = 1000000, LARGEST_BUFFER = 65536, PAUSE_NS = 50000 };
enum { TOY_FUNCTION_SIZE = 0x100, TOY_OFFSET = 0x10 };
#define TOY_BASE 0x80000000U

typedef struct {
    scfw_console console;
    scfw_config config;
    scfw_console_config setup;
    uintptr_t buffer[LARGEST_BUFFER / sizeof(uintptr_t)];
    uintptr_t stack[4];
    scfw_range stack_range;
} cpu;

static cpu cpus[CPU_COUNT];
static const uint8_t code_bytes[64];
static const scfw_range code = {.start = code_bytes, .end = code_bytes + sizeof code_bytes};
/* Keeps the CPUs' clocks in step, however the host schedules them. */
static pthread_barrier_t next_period;
/* Keeps the CPUs from taking samples while only some are started. */
static pthread_rwlock_t starting = PTHREAD_RWLOCK_INITIALIZER;

static size_t send_bytes(const char *text, size_t size) {
    return fwrite(text, 1, size, stdout);
}

static uint32_t read_clock(void) {
    enum { NANOSECONDS_PER_TICK = 1000 };
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)(now.tv_sec * CLOCK_HZ + now.tv_nsec / NANOSECONDS_PER_TICK);
}

static _Thread_local unsigned own_cpu;

static unsigned cpu_number(void) {
    return own_cpu;
}

static const scfw_real_time_config real_time = {
    .send = send_bytes, .clock = read_clock, .clock_hz = CLOCK_HZ, .cpu_number = cpu_number};

static void start_timer(scfw_sampler *sampler, uint32_t period) {
    if (sampler->config->cpu == 0)
        pthread_rwlock_wrlock(&starting);
    scfw_start(sampler, period, "test");
    if (sampler->config->cpu == CPU_COUNT - 1)
        pthread_rwlock_unlock(&starting);
}

static void interrupt(cpu *own) {
    scfw_sampler *sampler = &own->console.sampler;
    uintptr_t function = TOY_BASE + (own->config.cpu + 1U) * TOY_FUNCTION_SIZE;
    scfw_context context = {.pc = function + TOY_OFFSET,
                            .sp = (uintptr_t)own->stack,
                            .thread = cpus,
                            .thread_name = "roamer"};
    if (scfw_console_enter_interrupt(&own->console))
        scfw_sample(sampler, &context, sampler->period);
    scfw_console_leave_interrupt(&own->console);
}

static void *run_cpu(void *own) {
    own_cpu = ((const cpu *)own)->config.cpu;
    for (;;) {
        pthread_barrier_wait(&next_period);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        pthread_rwlock_rdlock(&starting);
        if (own_cpu == 1)
            scfw_mark("period");
        interrupt(own);
        pthread_rwlock_unlock(&starting);
    }
    return NULL;
}

static void set_up_cpu(uint8_t number, size_t buffer_size) {
    cpu *own = &cpus[number];
    own->stack_range =
        (scfw_range){.start = own->stack, .end = (char *)own->stack + sizeof own->stack};
    own->config = (scfw_config){.code = &code,
                                .code_count = 1,
                                .stacks = &own->stack_range,
                                .stack_count = 1,
                                .clock_hz = CLOCK_HZ,
                                .cpu = number,
                                .thread_limit = 1};
    own->setup = (scfw_console_config){.config = &own->config,
                                       .buffer = own->buffer,
                                       .size = buffer_size,
                                       .start_timer = start_timer,
                                       .stop_timer = scfw_stop};
    own->console.setup = &own->setup;
    own->console.real_time = &real_time;
    if (number > 0)
        scfw_console_add_cpu(&cpus[0].console, &own->console);
}

/* Until the input ends. */
static void run_console(scfw_console *console) {
    for (;;) {
        while (scfw_console_step(console) == 0) {
        }
        fflush(stdout);
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, 1) <= 0)
            continue;
        char byte;
        if (read(STDIN_FILENO, &byte, 1) != 1)
            return;
        scfw_console_receive(console, byte);
    }
}

int main(int count, char **words) {
    enum { BUFFER_WORD = 1, WORKING_WORD, COMMAND_WORD };
    unsigned working = (unsigned)strtoul(words[WORKING_WORD], NULL, 0);
    for (unsigned number = 0; number < CPU_COUNT; number++)
        set_up_cpu((uint8_t)number, strtoul(words[BUFFER_WORD], NULL, 0));
    pthread_barrier_init(&next_period, NULL, working);
    for (unsigned number = 0; number < working; number++) {
        pthread_t thread;
        pthread_create(&thread, NULL, run_cpu, &cpus[number]);
    }
    for (const char *next = count > COMMAND_WORD ? words[COMMAND_WORD] : ""; *next; next++)
        scfw_console_receive(&cpus[0].console, *next);
    run_console(&cpus[0].console);
    return 0;
}
