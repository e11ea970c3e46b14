/* What the profiler's tasks need from a Cortex-M. */
#include "scfw_freertos_glue.h"

#if SCFW_FREERTOS_HAS_TASKS && !defined(__riscv)

#include "scfw_freertos.h"

/* A bit for each of the devices' interrupts. */
#define NVIC_ENABLE ((volatile uint32_t *)0xe000e100)
#define NVIC_DISABLE ((volatile uint32_t *)0xe000e180)
enum { FIRST_DEVICE_EXCEPTION = 16, IRQS_PER_WORD = 32 };

static const void *main_stack_top;
/* The timer's exception number, if it came before scfw_freertos_start; otherwise 0. */
static volatile uint32_t early_exception;

/* 0 in a task. */
static uint32_t current_exception(void) {
    uint32_t exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    return exception;
}

static void write_nvic_bit(volatile uint32_t *bits, uint32_t exception) {
    if (exception < FIRST_DEVICE_EXCEPTION)
        return;
    uint32_t irq = exception - FIRST_DEVICE_EXCEPTION;
    bits[irq / IRQS_PER_WORD] = 1U << (irq % IRQS_PER_WORD);
}

__attribute__((used)) void scfw_freertos_on_alarm(const scfw_cortex_m_entry *entry) {
    if (scfw_freertos_has_timer()) {
        scfw_freertos_handle_alarm(entry);
        return;
    }
    /* Nothing can clear the interrupt yet, so it would come again for ever. */
    early_exception = current_exception();
    write_nvic_bit(NVIC_DISABLE, early_exception);
}

void scfw_freertos_port_start(void) {
    /* In a task the main stack is empty, so its pointer is where handlers start. */
    __asm__ volatile("mrs %0, msp" : "=r"(main_stack_top));
    write_nvic_bit(NVIC_ENABLE, early_exception);
}

void scfw_freertos_port_stop(void) {
}

void scfw_freertos_port_sample(scfw_sampler *sampler, const scfw_freertos_registers *registers,
                               uint32_t ticks) {
    scfw_cortex_m_sample(sampler, registers, ticks);
}

void scfw_freertos_port_describe(scfw_context *context) {
    scfw_freertos_describe(context);
    if (context->in_interrupt) {
        context->stack.start = (const void *)context->sp;
        context->stack.end = main_stack_top;
    }
}

bool scfw_freertos_port_may_be_in_interrupt(void) {
    return current_exception() != 0;
}

#endif
