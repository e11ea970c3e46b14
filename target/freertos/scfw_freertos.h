/* The sampler under FreeRTOS on Cortex-M. Compile scfw_freertos.c with the kernel's headers. */
#ifndef SCFW_SCFW_FREERTOS_H
#define SCFW_SCFW_FREERTOS_H

#include "scfw_cortex_m.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For scfw_config.describe: the running task, its name and its stack. */
void scfw_freertos_describe(scfw_context *context);

/* To sample on the kernel's tick, put this in SysTick's vector; it calls the kernel's handler.
 * Then clock_hz is configTICK_RATE_HZ, and `period` counts ticks. */
void scfw_freertos_tick_handler(void);
void scfw_freertos_tick_start(scfw_sampler *sampler, uint32_t period);
void scfw_freertos_tick_stop(scfw_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
