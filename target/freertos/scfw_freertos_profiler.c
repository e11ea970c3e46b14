/* Runs the real-time console on two FreeRTOS tasks and the firmware's timer. The console decides
 * when each task works. */
#include "scfw_freertos_glue.h"

#if SCFW_FREERTOS_HAS_TASKS

#include "scfw_console.h"
#include "scfw_freertos.h"
#include "semphr.h"
#include "task.h"

/* In bytes. Where the samples do not fit, the sampling slows down. */
#ifndef SCFW_FREERTOS_BUFFER_SIZE
#define SCFW_FREERTOS_BUFFER_SIZE 4096
#endif

/* For each of the two tasks. They took at most 107 words at -O0; the rest is for `send`. */
#ifndef SCFW_FREERTOS_STACK_WORDS
#define SCFW_FREERTOS_STACK_WORDS 192
#endif

enum {
    DEFAULT_THREAD_LIMIT = 16,
    US_PER_MS = 1000,
    MS_PER_SECOND = 1000,
    /* An alarm that is nearer than a 50,000th of a second, or than two counts, could pass while it
     * is being set. */
    SHORTEST_ALARMS_PER_SECOND = 50000,
    SHORTEST_ALARM_COUNTS = 2,
    /* Ten samples at the default rate, so that a task that is still busy is seen again. */
    GIVE_WAY_US = 100000,
    /* A polled byte at 115200 baud takes 87 us. A step that takes longer than this was preempted.
     */
    LONGEST_STEP_US = 150,
};

/* The kernel's time around a slice, chosen so that a busy CPU at 15.6 million instructions a second
 * keeps within the console's budget of 2.5%. With 60, a Cortex-M3 lost up to 2.1% of its time, but
 * a Cortex-M0 lost 3.5% and RV32 3.1%. */
#if defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 2
enum { SWITCH_US = 60 };
#else
enum { SWITCH_US = 140 };
#endif

typedef enum { STEP_TASK, SLICE_TASK, TASK_COUNT } task_index;

static const scfw_freertos_timer *timer;
static scfw_config sampler_config;
static scfw_real_time_config real_time;
static scfw_console console;
static SemaphoreHandle_t console_lock;
static TaskHandle_t tasks[TASK_COUNT];
static volatile bool takes_input;

/* Counts of the timer: when its last interrupt fell due, and when the next one does. */
static uint32_t last_due, next_due;

static TaskHandle_t idle_task;
/* A sample has found one of the application's tasks running at the idle task's priority. */
static volatile bool idle_priority_is_busy;

/* The timer. */

static bool is_before(uint32_t count, uint32_t other) {
    return (int32_t)(count - other) < 0;
}

/* Sets the alarm for next_due, after skipping the periods that it is too late for. */
static void set_alarm(void) {
    uint32_t period = console.sampler.period;
    uint32_t shortest = timer->hz / SHORTEST_ALARMS_PER_SECOND + SHORTEST_ALARM_COUNTS;
    uint32_t now = timer->count();
    if (is_before(next_due, now + shortest))
        next_due += ((now + shortest - next_due) / period + 1) * period;
    timer->set_alarm(next_due - now);
}

static uint32_t counts_since_due(void) {
    return timer->count() - next_due;
}

bool scfw_freertos_has_timer(void) {
    return timer != NULL;
}

void scfw_freertos_handle_alarm(const scfw_freertos_registers *registers) {
    scfw_sampler *sampler = &console.sampler;
    if (!sampler->running) {
        timer->cancel_alarm();
        return;
    }
    /* An interrupt can come twice, if the write that clears it is slow to reach the timer. */
    if (!is_before(timer->count(), next_due)) {
        scfw_freertos_port_sample(sampler, registers, next_due - last_due);
        last_due = next_due;
        next_due += scfw_next_period(sampler);
    }
    set_alarm();
}

static void start_timer(scfw_sampler *sampler, uint32_t period) {
    /* No task may come between reading the timer and setting its alarm. */
    taskENTER_CRITICAL();
    scfw_freertos_port_start();
    idle_task = xTaskGetIdleTaskHandle();
    last_due = timer->count();
    next_due = last_due + period;
    scfw_start(sampler, period, "hardware timer");
    set_alarm();
    taskEXIT_CRITICAL();
}

static void stop_timer(scfw_sampler *sampler) {
    taskENTER_CRITICAL();
    scfw_stop(sampler);
    timer->cancel_alarm();
    scfw_freertos_port_stop();
    taskEXIT_CRITICAL();
}

/* What a sample has interrupted. */

static bool competes_with_steps(const StaticTask_t *task) {
    if (task == (const void *)idle_task || task == (const void *)tasks[STEP_TASK])
        return false;
    return task->uxDummy5 == tskIDLE_PRIORITY; /* uxPriority */
}

static void describe(scfw_context *context) {
    scfw_freertos_port_describe(context);
    if (!context->in_interrupt && competes_with_steps(context->thread))
        idle_priority_is_busy = true;
}

/* The tasks. */

/* A command ends the wait early. */
static void wait_for(uint32_t microseconds) {
    TickType_t ticks = portMAX_DELAY;
    /* One more, since the tick that has begun counts as a whole one. */
    if (microseconds != SCFW_UNTIL_COMMAND)
        ticks = (TickType_t)(microseconds / US_PER_MS * configTICK_RATE_HZ / MS_PER_SECOND + 1);
    ulTaskNotifyTake(pdTRUE, ticks);
}

static void lock_console(void) {
    /* Without INCLUDE_vTaskSuspend, even portMAX_DELAY runs out. */
    while (xSemaphoreTake(console_lock, portMAX_DELAY) != pdTRUE) {
    }
}

static void run_steps(void *unused) {
    (void)unused;
    for (;;) {
        /* Tasks of one priority take turns, so steps would take half of such a task's time. */
        if (idle_priority_is_busy) {
            idle_priority_is_busy = false;
            wait_for(GIVE_WAY_US);
            continue;
        }
        lock_console();
        uint32_t microseconds = scfw_console_step(&console);
        xSemaphoreGive(console_lock);
        if (microseconds > 0)
            wait_for(microseconds);
    }
}

static void run_slices(void *unused) {
    (void)unused;
    for (;;) {
        uint32_t microseconds = scfw_console_until_slice(&console);
        if (microseconds > 0) {
            wait_for(microseconds);
            continue;
        }
        lock_console();
        scfw_console_slice(&console);
        xSemaphoreGive(console_lock);
    }
}

static void wake(TaskHandle_t task) {
    /* A command can wait for the next tick, so this asks for no switch of tasks. */
    if (scfw_freertos_port_may_be_in_interrupt())
        vTaskNotifyGiveFromISR(task, NULL);
    else
        xTaskNotifyGive(task);
}

void scfw_freertos_receive(char byte) {
    if (!takes_input)
        return;
    scfw_console_receive(&console, byte);
    if (byte == '\r' || byte == '\n') {
        wake(tasks[STEP_TASK]);
        wake(tasks[SLICE_TASK]);
    }
}

/* Setting up. */

#if configSUPPORT_STATIC_ALLOCATION

static SemaphoreHandle_t create_mutex(void) {
    static StaticSemaphore_t mutex;
    return xSemaphoreCreateMutexStatic(&mutex);
}

static bool create_task(task_index index, TaskFunction_t entry, UBaseType_t priority) {
    static StackType_t stacks[TASK_COUNT][SCFW_FREERTOS_STACK_WORDS];
    static StaticTask_t control_blocks[TASK_COUNT];
    tasks[index] = xTaskCreateStatic(entry, "scfw", SCFW_FREERTOS_STACK_WORDS, NULL, priority,
                                     stacks[index], &control_blocks[index]);
    return true;
}

#else

static SemaphoreHandle_t create_mutex(void) {
    return xSemaphoreCreateMutex();
}

static bool create_task(task_index index, TaskFunction_t entry, UBaseType_t priority) {
    return xTaskCreate(entry, "scfw", SCFW_FREERTOS_STACK_WORDS, NULL, priority, &tasks[index]) ==
           pdPASS;
}

#endif

/* GNU ld gives the first two to whoever asks, whatever the linker script. Many scripts define the
 * others. Each is NULL if nothing defines it. */
extern const char text_start[] __asm__(".startof..text") __attribute__((weak));
extern const char text_size[] __asm__(".sizeof..text") __attribute__((weak));
extern const char script_text_start[] __asm__("_stext") __attribute__((weak));
extern const char script_text_end[] __asm__("_etext") __attribute__((weak));

/* False if the range lacks even the profiler's own code. */
static bool use_code_range(uintptr_t start, uintptr_t end) {
    static scfw_range code;
    uintptr_t own_code = (uintptr_t)scfw_freertos_start;
    if (own_code < start || own_code >= end)
        return false;
    code.start = (const void *)start;
    code.end = (const void *)end;
    sampler_config.code = &code;
    sampler_config.code_count = 1;
    return true;
}

/* False if the linker does not tell where the code is. */
static bool use_default_code_range(void) {
    /* As data, since RISC-V code cannot reach an address that is far from its own. */
    static const volatile struct {
        uintptr_t start, size, script_start, script_end;
    } text = {.start = (uintptr_t)text_start,
              .size = (uintptr_t)text_size,
              .script_start = (uintptr_t)script_text_start,
              .script_end = (uintptr_t)script_text_end};
    if (use_code_range(text.start, text.start + text.size))
        return true;
    /* Many scripts define only the end. */
    return text.script_start != 0 && use_code_range(text.script_start, text.script_end);
}

static void configure_clock(const scfw_freertos_config *config) {
    if (config->sleep_clock) {
        real_time.clock = config->sleep_clock;
        real_time.clock_hz = config->sleep_clock_hz;
        real_time.clock_runs_in_sleep = true;
        return;
    }
    real_time.clock = timer->count;
    real_time.clock_hz = timer->hz;
    real_time.timer_stands_in_sleep = configUSE_TICKLESS_IDLE != 0 && !timer->runs_in_sleep;
}

static void configure_console(const scfw_freertos_config *config) {
    static uintptr_t buffer[SCFW_FREERTOS_BUFFER_SIZE / sizeof(uintptr_t)];
    static const scfw_console_config setup = {.config = &sampler_config,
                                              .buffer = buffer,
                                              .size = sizeof buffer,
                                              .start_timer = start_timer,
                                              .stop_timer = stop_timer};
    timer = &config->timer;
    sampler_config = config->sampler;
    sampler_config.describe = describe;
    sampler_config.clock_hz = timer->hz;
    if (sampler_config.thread_limit == 0)
        sampler_config.thread_limit = DEFAULT_THREAD_LIMIT;

    real_time.send = config->send;
    real_time.switch_us = SWITCH_US;
    real_time.ticks_since_due = counts_since_due;
    if (config->slice_priority != 0)
        real_time.longest_step_us = LONGEST_STEP_US;
    configure_clock(config);
    console.setup = &setup;
    console.real_time = &real_time;
}

bool scfw_freertos_start(const scfw_freertos_config *config) {
    configure_console(config);
    if (sampler_config.code_count == 0 && !use_default_code_range())
        return false;

    UBaseType_t slice_priority = config->slice_priority;
    if (slice_priority == 0)
        slice_priority = configMAX_PRIORITIES - 1;
    console_lock = create_mutex();
    if (!console_lock)
        return false;
    if (!create_task(STEP_TASK, run_steps, tskIDLE_PRIORITY))
        return false;
    if (!create_task(SLICE_TASK, run_slices, slice_priority))
        return false;

    real_time.idle_thread = tasks[STEP_TASK];
    real_time.slice_thread = tasks[SLICE_TASK];
    takes_input = true;
    return true;
}

#endif
