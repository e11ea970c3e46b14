/* The linker puts a stub before the kernel's handler, where r7 and EXC_RETURN can still be read. */
#include "glue.h"
#include "scfw_cortex_m.h"
#include "user_mode.h"

#include <zephyr/kernel.h>

/* The same choice as CMakeLists.txt makes for --wrap. SysTick has a vector of its own. */
#if defined(CONFIG_CORTEX_M_SYSTICK) && defined(CONFIG_SCFW_TICK)
#define WRAPPER __wrap_sys_clock_isr
#define KERNEL_HANDLER __real_sys_clock_isr
#else
#define WRAPPER __wrap__isr_wrapper
#define KERNEL_HANDLER __real__isr_wrapper
#endif

#if DT_NODE_HAS_COMPAT(DT_CHOSEN(scfw_counter), silabs_gecko_rtcc) ||                              \
    DT_NODE_HAS_COMPAT(DT_CHOSEN(scfw_counter), silabs_gecko_stimer)
#error "Choose another scfw,counter: this one has a direct interrupt, which bypasses the sampler"
#endif

void KERNEL_HANDLER(void);

/* Of the handler that runs now; NULL outside the wrapped ones. */
static const scfw_cortex_m_entry *volatile innermost;

__used void scfw_enter_interrupt(const scfw_cortex_m_entry *entry) {
    const scfw_cortex_m_entry *outer = innermost;
    /* This function is too small for the compiler to have used r8. */
    if (IS_ENABLED(CONFIG_USERSPACE) && !outer)
        __asm__ volatile("mov %0, r8" : "=r"(scfw_thread_r8));
    innermost = entry;
    KERNEL_HANDLER();
    innermost = outer;
}

SCFW_CORTEX_M_HANDLER(WRAPPER, scfw_enter_interrupt)

/* The idle thread's entry function, which no public header declares. */
void idle(void *unused1, void *unused2, void *unused3);

/* In bytes: Zephyr's usual 320, and a generous 700 for a sample. */
enum { IDLE_STACK_FOR_SAMPLES = 1024 };

/* Ticks that pass while SysTick stands in sleep are announced as the idle thread wakes, and not in
 * SysTick's handler. A sample that fell due in them belongs to that thread, and may have to be
 * taken on its stack. */
static bool is_waking_up(void) {
    if (!IS_ENABLED(CONFIG_PM) || !IS_ENABLED(CONFIG_SCFW_TICK))
        return false;
    if (CONFIG_IDLE_STACK_SIZE < IDLE_STACK_FOR_SAMPLES)
        return false;
    return k_sched_current_thread_query() == _kernel.cpus[0].idle_thread;
}

static void sample_sleep(scfw_sampler *sampler, uint32_t ticks) {
    scfw_range stack = scfw_own_stack(_kernel.cpus[0].idle_thread);
    scfw_context context = {.pc = (uintptr_t)idle, .sp = (uintptr_t)stack.end};
    scfw_sample(sampler, &context, ticks);
}

void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks) {
    if (innermost)
        scfw_cortex_m_sample(sampler, innermost, ticks);
    else if (is_waking_up())
        sample_sleep(sampler, ticks);
    else
        scfw_sample(sampler, NULL, ticks);
}
