/* The sampler under FreeRTOS. Compile scfw_freertos.c with the kernel's headers. */
#ifndef SCFW_SCFW_FREERTOS_H
#define SCFW_SCFW_FREERTOS_H

#include "scfw_cortex_m.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For scfw_config.describe: the running task, its name and its stack. */
void scfw_freertos_describe(scfw_context *context);
/* The same for the task with that TaskHandle_t, which may be NULL. */
void scfw_freertos_describe_task(scfw_context *context, const void *handle);

/* To sample on the kernel's tick on Cortex-M, put this in SysTick's vector. It goes on to the
 * kernel's handler or STM32Cube's, or to SCFW_KERNEL_TICK_HANDLER if that is defined. Then clock_hz
 * is configTICK_RATE_HZ, and `period` counts ticks. */
void scfw_freertos_tick_handler(void);
void scfw_freertos_tick_start(scfw_sampler *sampler, uint32_t period);
void scfw_freertos_tick_stop(scfw_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
