/* Connects the sampler's console to Zephyr's threads, shell and printk. */
#include "glue.h"
#include "scfw_console.h"
#include "scfw_zephyr.h"

#include <zephyr/kernel.h>
#include <zephyr/linker/linker-defs.h>
#include <zephyr/shell/shell.h>

enum {
    POLL_MS = 20,         /* as scfw_console_poll asks */
    CODE_RANGE_LIMIT = 3, /* the text, functions in RAM, and ITCM */
};

K_KERNEL_STACK_ARRAY_DECLARE(z_interrupt_stacks, CONFIG_MP_MAX_NUM_CPUS, CONFIG_ISR_STACK_SIZE);

static K_MUTEX_DEFINE(console_lock);
static K_SEM_DEFINE(command_ran, 0, 1);  /* wakes the thread that polls */
static const struct shell *asking_shell; /* gets the output; with NULL, printk does */

static void write_line(const char *text, size_t size) {
    if (IS_ENABLED(CONFIG_SHELL) && asking_shell)
        shell_fprintf(asking_shell, SHELL_NORMAL, "%.*s", (int)size, text);
    else
        printk("%.*s", (int)size, text);
}

static void describe(scfw_context *context) {
    struct k_thread *thread = k_sched_current_thread_query();
    uintptr_t start = thread->stack_info.start;
    /* `delta` is what the kernel keeps above the first frame, such as thread-local storage. */
    uintptr_t top = start + thread->stack_info.size - thread->stack_info.delta;
    context->thread = thread;
    context->thread_name = k_thread_name_get(thread);
    context->stack = (scfw_range){.start = (void *)start, .end = (void *)top};
}

static scfw_range code[CODE_RANGE_LIMIT];
static scfw_range interrupt_stack;
static scfw_config config = {.code = code,
                             .stacks = &interrupt_stack,
                             .stack_count = 1,
                             .write = write_line,
                             .describe = describe,
                             .thread_limit = CONFIG_SCFW_THREAD_LIMIT,
                             .line_length = CONFIG_SCFW_LINE_LENGTH,
                             .skips_checksum = !IS_ENABLED(CONFIG_SCFW_CHECKSUM)};
static uintptr_t buffer[CONFIG_SCFW_BUFFER_SIZE / sizeof(uintptr_t)];
static const scfw_console_config setup = {.config = &config,
                                          .buffer = buffer,
                                          .size = sizeof buffer,
                                          .start_timer = scfw_timer_start,
                                          .stop_timer = scfw_timer_stop};
static scfw_console console = {.setup = &setup};

static void add_code(const char *start, const char *end) {
    if (start == end)
        return;
    code[config.code_count] = (scfw_range){.start = start, .end = end};
    config.code_count++;
}

static void find_ranges(void) {
    const char *stack = K_KERNEL_STACK_BUFFER(z_interrupt_stacks[0]);
    interrupt_stack.start = stack;
    interrupt_stack.end = stack + K_KERNEL_STACK_SIZEOF(z_interrupt_stacks[0]);
    add_code(__text_region_start, __text_region_end);
#ifdef CONFIG_ARCH_HAS_RAMFUNC_SUPPORT
    add_code(__ramfunc_start, __ramfunc_end);
#endif
#if DT_NODE_HAS_STATUS(DT_CHOSEN(zephyr_itcm), okay)
    add_code(__itcm_start, __itcm_end);
#endif
}

/* Takes the lock. A recording's output stays with the shell that started it. */
static void begin_command(const struct shell *shell) {
    k_mutex_lock(&console_lock, K_FOREVER);
    if (config.code_count == 0)
        find_ranges();
    if (!console.is_active) {
        config.clock_hz = scfw_timer_hz();
        asking_shell = shell;
    }
}

static void end_command(void) {
    k_mutex_unlock(&console_lock);
    k_sem_give(&command_ran);
}

typedef enum { INTO_BUFFER, STREAMING } recording_mode;

static bool start_recording(uint32_t milliseconds, uint32_t hz, recording_mode mode) {
    begin_command(NULL);
    bool started =
        scfw_console_record(&console, milliseconds, hz, mode == STREAMING, SCFW_STACKS_DEFAULT);
    end_command();
    return started;
}

bool scfw_zephyr_record(uint32_t milliseconds, uint32_t hz) {
    return start_recording(milliseconds, hz, INTO_BUFFER);
}

bool scfw_zephyr_stream(uint32_t milliseconds, uint32_t hz) {
    return start_recording(milliseconds, hz, STREAMING);
}

void scfw_zephyr_stop(void) {
    begin_command(NULL);
    scfw_console_stop(&console);
    end_command();
}

bool scfw_zephyr_dump(void) {
    begin_command(NULL);
    bool dumped = scfw_console_dump(&console);
    end_command();
    return dumped;
}

/* The thread that prints. It sleeps while nothing is being recorded. */
static void serve(void *unused1, void *unused2, void *unused3) {
#if CONFIG_SCFW_BOOT_MS
    scfw_zephyr_stream(CONFIG_SCFW_BOOT_MS, CONFIG_SCFW_BOOT_HZ);
#endif
    for (;;) {
        k_mutex_lock(&console_lock, K_FOREVER);
        bool is_active = scfw_console_poll(&console);
        k_mutex_unlock(&console_lock);
        k_sem_take(&command_ran, is_active ? K_MSEC(POLL_MS) : K_FOREVER);
    }
}

K_THREAD_DEFINE(scfw, CONFIG_SCFW_STACK_SIZE, serve, NULL, NULL, NULL, CONFIG_SCFW_PRIORITY, 0, 0);

#ifdef CONFIG_SHELL
static int run_command(const struct shell *shell, size_t count, char **words) {
    begin_command(shell);
    bool succeeded = scfw_console_run(&console, count, (const char *const *)words);
    end_command();
    return succeeded ? 0 : -EINVAL;
}

SHELL_CMD_REGISTER(scfw, NULL, "Profiler: record|stream MS HZ, stop, dump, status", run_command);
#endif
