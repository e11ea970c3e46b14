/* Tells the sampler about FreeRTOS tasks, and samples on the kernel's tick. */
#include "scfw_freertos.h"

#include "FreeRTOS.h"
#include "task.h"

#if !configRECORD_STACK_HIGH_ADDRESS
#error "scfw needs each stack's top: set configRECORD_STACK_HIGH_ADDRESS to 1"
#endif
/* Kernels before V11 call it configNUM_CORES. */
#if (defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1) ||                               \
    (defined(configNUM_CORES) && configNUM_CORES > 1)
#error "scfw samples one CPU under FreeRTOS, and not SMP: profile a build for one core"
#endif
#if portUSING_MPU_WRAPPERS
#error "scfw cannot find an MPU port's stacks: set configENABLE_MPU to 0, or use a plain port"
#endif

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define HAS_SYSTICK 1
#elif defined(__riscv)
#define HAS_SYSTICK 0
#else
#error "scfw supports FreeRTOS on Cortex-M and RISC-V only"
#endif

/* vTaskGetInfo is not for interrupts, so this reads StaticTask_t: the kernel's public copy of a
 * task's layout, with the fields' names hidden. */
void scfw_freertos_describe_task(scfw_context *context, const void *handle) {
    const StaticTask_t *task = handle;
    if (!task)
        return;
    context->thread = task;
    context->thread_name = (const char *)task->ucDummy7; /* pcTaskName */
    context->stack.start = task->pxDummy6;               /* pxStack */
    context->stack.end = task->pxDummy8;                 /* pxEndOfStack */
}

void scfw_freertos_describe(scfw_context *context) {
    scfw_freertos_describe_task(context, xTaskGetCurrentTaskHandle());
}

#if HAS_SYSTICK

static scfw_sampler *volatile active;
static uint32_t ticks_since_sample;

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

#ifdef SCFW_KERNEL_TICK_HANDLER

void SCFW_KERNEL_TICK_HANDLER(void);

static void pass_tick_on(void) {
    SCFW_KERNEL_TICK_HANDLER();
}

#else

/* Each is NULL if the firmware has no such function. */
__attribute__((weak)) void xPortSysTickHandler(void);
__attribute__((weak)) void SysTick_Handler(void);
__attribute__((weak)) void Default_Handler(void);
__attribute__((weak)) void HAL_IncTick(void);

typedef void (*vector)(void);
#define VECTOR_TABLE (*(const volatile vector *volatile *)0xe000ed08) /* VTOR */
enum { SYSTICK_EXCEPTION = 15 };

/* Most start-up files have a SysTick_Handler that only hangs, so its presence alone says nothing.
 * In STM32Cube's, that one is another name for Default_Handler. */
static bool has_cube_handler(void) {
    return HAL_IncTick && SysTick_Handler && SysTick_Handler != Default_Handler;
}

static bool came_through_systick_handler(void) {
    return VECTOR_TABLE[SYSTICK_EXCEPTION] == SysTick_Handler;
}

static void pass_tick_on(void) {
    /* The ARMv8-M ports and the newer Cortex-M0 port name the kernel's handler SysTick_Handler. */
    if (!xPortSysTickHandler || (has_cube_handler() && !came_through_systick_handler()))
        SysTick_Handler();
    else
        xPortSysTickHandler();
}

#endif

/* Not static, since the handler's assembly calls it by name. */
void scfw_freertos_on_tick(const scfw_cortex_m_entry *entry);

__attribute__((used)) void scfw_freertos_on_tick(const scfw_cortex_m_entry *entry) {
    scfw_sampler *sampler = active;
    if (sampler)
        sample_if_due(sampler, entry);
    pass_tick_on();
}

SCFW_CORTEX_M_HANDLER(scfw_freertos_tick_handler, scfw_freertos_on_tick)

#endif
