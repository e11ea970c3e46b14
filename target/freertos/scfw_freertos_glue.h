/* Between the profiler's tasks and the file for each architecture. Firmware does not include it. */
#ifndef SCFW_SCFW_FREERTOS_GLUE_H
#define SCFW_SCFW_FREERTOS_GLUE_H

#include "FreeRTOS.h"
#include "scfw_real_time.h"

/* A firmware that compiles this folder but does not use the tasks needs none of these options. One
 * that uses them is told by scfw_freertos_profiler.h which is missing. */
#define SCFW_FREERTOS_HAS_TASKS                                                                    \
    (configUSE_PREEMPTION && configUSE_MUTEXES && configUSE_TASK_NOTIFICATIONS &&                  \
     INCLUDE_xTaskGetCurrentTaskHandle && INCLUDE_xTaskGetIdleTaskHandle && SCFW_REAL_TIME)

#if SCFW_FREERTOS_HAS_TASKS

#include "scfw_freertos_profiler.h"

/* Of the code that the timer has interrupted. */
#ifdef __riscv
typedef struct {
    uintptr_t ra, t0, s0, sp;
    const void *task; /* a handler may switch tasks before the sample is taken */
} scfw_freertos_registers;
#else
typedef scfw_cortex_m_entry scfw_freertos_registers;
#endif

/* From the tasks' file. */

/* False until scfw_freertos_start. */
bool scfw_freertos_has_timer(void);
/* In the timer's interrupt, once there is a timer: takes a sample if one is due, and sets or
 * cancels the alarm. */
void scfw_freertos_handle_alarm(const scfw_freertos_registers *registers);

/* From the architecture's file. */

/* Around each recording. They are called by a task, in a critical section. */
void scfw_freertos_port_start(void);
void scfw_freertos_port_stop(void);

/* As scfw_sample. */
void scfw_freertos_port_sample(scfw_sampler *sampler, const scfw_freertos_registers *registers,
                               uint32_t ticks);
/* As scfw_config.describe. */
void scfw_freertos_port_describe(scfw_context *context);

/* True wherever only the kernel's FromISR functions may be called. */
bool scfw_freertos_port_may_be_in_interrupt(void);

#endif

#endif
