/* Tells the sampler about FreeRTOS tasks, and samples on the kernel's tick. */
#include "scfw_freertos.h"

#include "FreeRTOS.h"
#include "task.h"

#if !configRECORD_STACK_HIGH_ADDRESS
#error "scfw needs each stack's top: set configRECORD_STACK_HIGH_ADDRESS to 1"
#endif
#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "scfw does not support SMP: this port has one timer and one buffer, for one CPU"
#endif
#if portUSING_MPU_WRAPPERS
#error "scfw does not support the MPU ports: system calls run on stacks that it cannot find"
#endif

/* The ARMv8-M ports and the newer Cortex-M0 port call it SysTick_Handler. */
#ifndef SCFW_KERNEL_TICK_HANDLER
#define SCFW_KERNEL_TICK_HANDLER xPortSysTickHandler
#endif

void SCFW_KERNEL_TICK_HANDLER(void);
void scfw_freertos_on_tick(const scfw_cortex_m_entry *entry);

static scfw_sampler *volatile active;
static uint32_t ticks_since_sample;

/* vTaskGetInfo is not for interrupts, so this reads StaticTask_t: the kernel's public copy of a
 * task's layout, with the fields' names hidden. */
void scfw_freertos_describe(scfw_context *context) {
    const StaticTask_t *task = (const StaticTask_t *)xTaskGetCurrentTaskHandle();
    if (!task)
        return;
    context->thread = task;
    context->thread_name = (const char *)task->ucDummy7; /* pcTaskName */
    context->stack.start = task->pxDummy6;               /* pxStack */
    context->stack.end = task->pxDummy8;                 /* pxEndOfStack */
}

void scfw_freertos_tick_start(scfw_sampler *sampler, uint32_t period) {
    ticks_since_sample = 0;
    scfw_start(sampler, period, "kernel tick");
    active = sampler;
}

void scfw_freertos_tick_stop(scfw_sampler *sampler) {
    active = NULL;
    scfw_stop(sampler);
}

static void sample_if_due(scfw_sampler *sampler, const scfw_cortex_m_entry *entry) {
    ticks_since_sample++;
    if (ticks_since_sample < sampler->period)
        return;
    scfw_cortex_m_sample(sampler, entry, ticks_since_sample);
    ticks_since_sample = 0;
}

__attribute__((used)) void scfw_freertos_on_tick(const scfw_cortex_m_entry *entry) {
    scfw_sampler *sampler = active;
    if (sampler)
        sample_if_due(sampler, entry);
    SCFW_KERNEL_TICK_HANDLER();
}

SCFW_CORTEX_M_HANDLER(scfw_freertos_tick_handler, scfw_freertos_on_tick)
