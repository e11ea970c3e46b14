/* The whole profiler under FreeRTOS on Cortex-M and RISC-V, set up by one call. The firmware
 * supplies a UART and a hardware timer. docs/freertos.md has examples. */
#ifndef SCFW_SCFW_FREERTOS_PROFILER_H
#define SCFW_SCFW_FREERTOS_PROFILER_H

#include "FreeRTOS.h"
#include "scfw_cortex_m.h"
#include "scfw_real_time.h"

#if !configUSE_PREEMPTION
#error "scfw prints from a task that others must preempt: set configUSE_PREEMPTION to 1"
#endif
#if !configUSE_MUTEXES
#error "scfw's two tasks share a mutex: set configUSE_MUTEXES to 1"
#endif
#if !configUSE_TASK_NOTIFICATIONS
#error "scfw wakes its tasks by notifications: set configUSE_TASK_NOTIFICATIONS to 1"
#endif
#if !INCLUDE_xTaskGetCurrentTaskHandle
#error "scfw names the running task: set INCLUDE_xTaskGetCurrentTaskHandle to 1"
#endif
#if !INCLUDE_xTaskGetIdleTaskHandle
#error "scfw has to tell idle time from work: set INCLUDE_xTaskGetIdleTaskHandle to 1"
#endif
#if !SCFW_REAL_TIME
#error "scfw's tasks need the real-time console: do not define SCFW_REAL_TIME as 0"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A hardware timer for the profiler alone. Its functions are called in its interrupt and in
 * tasks, and must not call the kernel. */
typedef struct {
    uint32_t hz;
    uint32_t (*count)(void); /* always counts up, and wraps at 32 bits */
    /* Clears the timer's interrupt, and has it raised again after so many counts. */
    void (*set_alarm)(uint32_t counts);
    /* Clears the timer's interrupt, and keeps it from being raised. */
    void (*cancel_alarm)(void);
    bool runs_in_sleep; /* also in the deepest sleep of tickless idle */
} scfw_freertos_timer;

/* Must outlive the profiler. Fields that are left zero take their defaults. */
typedef struct {
    /* The profiler sets `describe` and `clock_hz`, and finds the stacks by itself. `code` defaults
     * to the section .text with GNU ld, and otherwise to the range from _stext to _etext. */
    scfw_config sampler;
    /* As scfw_real_time_config.send: takes the bytes that it can without waiting, and returns how
     * many. It must take no lock. */
    size_t (*send)(const char *text, size_t size);
    scfw_freertos_timer timer;

    /* For a timer that stands in tickless idle: a clock that does not, and that counts up and wraps
     * at 32 bits. It is read in the timer's interrupt, and times the slices too. */
    uint32_t (*sleep_clock)(void);
    uint32_t sleep_clock_hz;

    /* Of the task that prints in slices when there is no idle time; default the highest. */
    UBaseType_t slice_priority;
} scfw_freertos_config;

/* Call this once, before or after the scheduler starts. It creates the profiler's tasks, which
 * answer `stackcollapse-fw record`. False if the kernel's heap has no room for them, or if `code`
 * is not set and has no default. */
bool scfw_freertos_start(const scfw_freertos_config *config);

/* Takes the UART's input, from one task or from one interrupt that may call the kernel. */
void scfw_freertos_receive(char byte);

#ifndef __riscv

/* Define the timer's handler as SCFW_CORTEX_M_HANDLER(its_name, scfw_freertos_on_alarm). */
void scfw_freertos_on_alarm(const scfw_cortex_m_entry *entry);

#else

/* Notes the interrupted registers, and goes on to SCFW_KERNEL_TRAP_HANDLER, which by default is
 * freertos_risc_v_trap_handler. If mtvec points at that one, this takes its place while recording.
 * In a table of vectors, put it in the timer's slot yourself. */
void scfw_freertos_trap_handler(void);

/* For a spare timer: call this for its interrupt, from the handler that the kernel calls. */
void scfw_freertos_on_alarm(void);

/* SCFW_FREERTOS_MTIME is an scfw_freertos_timer that shares the machine timer with the tick. */
/* clang-format off */
#if configMTIME_BASE_ADDRESS == 0
#define SCFW_FREERTOS_MTIME \
    _Pragma("GCC error \"the kernel's tick is not on mtime: give scfw a spare timer\"") {0}
#elif configUSE_TICKLESS_IDLE
#define SCFW_FREERTOS_MTIME \
    _Pragma("GCC error \"tickless idle needs mtime for itself: give scfw a spare timer\"") {0}
/* clang-format on */
#else
#define SCFW_FREERTOS_CAN_SHARE_MTIME
/* In this port, configCPU_CLOCK_HZ is the rate of mtime. */
#define SCFW_FREERTOS_MTIME                                                                        \
    {                                                                                              \
        .hz = configCPU_CLOCK_HZ, .count = scfw_freertos_mtime_count,                              \
        .set_alarm = scfw_freertos_mtime_set_alarm,                                                \
        .cancel_alarm = scfw_freertos_mtime_cancel_alarm                                           \
    }
uint32_t scfw_freertos_mtime_count(void);
void scfw_freertos_mtime_set_alarm(uint32_t counts);
void scfw_freertos_mtime_cancel_alarm(void);
#endif

#endif

#ifdef __cplusplus
}
#endif

#endif
