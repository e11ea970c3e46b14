/* Lets the sampler see the tick's handler and timer callbacks. Zephyr gives SysTick the highest
 * priority that the sampler's timer can have, so it is one lower while recording.
 *
 * SysTick's driver counts on that priority: its handler updates the kernel's clock without a lock.
 * The linker routes that handler through here, which locks interrupts until the driver announces
 * the ticks to the kernel. */
#include "alarm.h"
#include "glue.h"

#include <cmsis_core.h>

void __real_sys_clock_isr(void);
void __real_sys_clock_announce(int32_t ticks);

static bool holds_lock;
static unsigned lock_key;

static void release_lock(void) {
    if (!holds_lock)
        return;
    holds_lock = false;
    irq_unlock(lock_key);
}

void __wrap_sys_clock_isr(void) {
    lock_key = irq_lock();
    holds_lock = true;
    __real_sys_clock_isr();
    release_lock();
}

void __wrap_sys_clock_announce(int32_t ticks) {
    release_lock();
    __real_sys_clock_announce(ticks);
}

/* The kernel keeps the NVIC's first _IRQ_PRIO_OFFSET levels from IRQ_CONNECT. */
void scfw_lower_systick(void) {
    NVIC_SetPriority(SysTick_IRQn, _IRQ_PRIO_OFFSET + SCFW_HIGHEST_INTERRUPT_PRIORITY + 1);
}

void scfw_restore_systick(void) {
    NVIC_SetPriority(SysTick_IRQn, _IRQ_PRIO_OFFSET + SCFW_HIGHEST_INTERRUPT_PRIORITY);
}
