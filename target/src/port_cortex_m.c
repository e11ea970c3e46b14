/* Reads the interrupted code's registers from the frame that a Cortex-M saves on an exception. */
#include "scfw_cortex_m.h"

#include "port.h"

#if SCFW_CORTEX_M

typedef struct {
    uintptr_t r0, r1, r2, r3, r12, lr, pc, xpsr;
} exception_frame;

enum {
    FPU_LOWER_SIZE = 18 * SCFW_WORD, /* s0 to s15, FPSCR and a spare word */
    FPU_UPPER_SIZE = 16 * SCFW_WORD, /* s16 to s31 */
    XPSR_PADDED = 1 << 9,            /* the CPU skipped a word, to align the frame to 8 bytes */
};

#define FPCCR (*(volatile uint32_t *)0xe000ef34)
enum { FPCCR_TREAT_AS_SECURE = 1 << 26 };

/* A frame of the other security state is out of reach, and none of our business. */
static bool is_own_frame(uintptr_t exception_return) {
    if (__ARM_ARCH < 8)
        return true;
    if (!(exception_return & SCFW_EXC_RETURN_PLAIN_STACKING))
        return false;
    bool frame_is_secure = exception_return & SCFW_EXC_RETURN_SECURE_STACK;
    bool handler_is_secure = exception_return & SCFW_EXC_RETURN_SECURE_HANDLER;
    return frame_is_secure == handler_is_secure;
}

static bool saves_upper_fpu_registers(uintptr_t exception_return) {
    if (__ARM_ARCH < 8 || !(exception_return & SCFW_EXC_RETURN_SECURE_STACK))
        return false;
    return FPCCR & FPCCR_TREAT_AS_SECURE;
}

static size_t frame_size(uintptr_t exception_return) {
    if (__ARM_ARCH < 7 || (exception_return & SCFW_EXC_RETURN_NO_FPU_FRAME))
        return sizeof(exception_frame);
    if (saves_upper_fpu_registers(exception_return))
        return sizeof(exception_frame) + FPU_LOWER_SIZE + FPU_UPPER_SIZE;
    return sizeof(exception_frame) + FPU_LOWER_SIZE;
}

static const exception_frame *find_frame(const scfw_cortex_m_entry *entry) {
    if (entry->exception_return & SCFW_EXC_RETURN_PROCESS_STACK)
        return (const exception_frame *)entry->process_stack;
    return (const exception_frame *)entry->main_stack;
}

static size_t padding_size(const exception_frame *frame) {
    return (frame->xpsr & XPSR_PADDED) ? SCFW_WORD : 0;
}

/* This takes the place of scfw_sample, which needs the PC first. Here the PC is on the stack, and
 * may be read only once the frame is known to lie in one. */
void scfw_cortex_m_sample(scfw_sampler *sampler, const scfw_cortex_m_entry *entry, uint32_t ticks) {
    uintptr_t exception_return = entry->exception_return;
    const exception_frame *frame = find_frame(entry);
    size_t size = frame_size(exception_return);
    if (!sampler->running)
        return;
    sampler->ticks += ticks;

    /* Assigned one by one, since an initializer may call memset. */
    scfw_context context;
    context.sp = (uintptr_t)frame;
    context.frame = entry->r7;
    context.second_link = 0;
    context.in_interrupt = !(exception_return & SCFW_EXC_RETURN_THREAD_MODE);
    context.thread = NULL;
    context.thread_name = NULL;
    context.stack.start = NULL;
    context.stack.end = NULL;
    if (!is_own_frame(exception_return) || !scfw_find_stack(sampler->config, &context, size)) {
        sampler->dropped++;
        return;
    }

    context.pc = frame->pc;
    context.link = frame->lr;
    context.sp += size;
    if (context.sp + SCFW_WORD <= (uintptr_t)context.stack.end)
        context.sp += padding_size(frame);
    sampler->record(sampler, &context);
}

#if SCFW_PORT_ALLOWS_INTERRUPTS

/* A byte for each exception: the system's from number 4 on, and the devices' from number 16. */
#define SYSTEM_PRIORITIES ((volatile uint8_t *)0xe000ed18)
#define DEVICE_PRIORITIES ((volatile uint8_t *)0xe000e400)
enum { FIRST_SYSTEM_EXCEPTION = 4, PENDSV = 14, FIRST_DEVICE_EXCEPTION = 16 };

static volatile uint8_t *priority_of(uint32_t exception) {
    if (exception >= FIRST_DEVICE_EXCEPTION)
        return &DEVICE_PRIORITIES[exception - FIRST_DEVICE_EXCEPTION];
    return &SYSTEM_PRIORITIES[exception - FIRST_SYSTEM_EXCEPTION];
}

static void set_priority(volatile uint8_t *priority, uint8_t value) {
    *priority = value;
    __asm__ volatile("dsb\nisb" : : : "memory"); /* takes effect before the next instruction */
}

/* Lowers the running handler to PendSV's priority. Kernels switch threads in PendSV, which cannot
 * preempt its equal. A larger number is a lower priority. */
void scfw_port_allow_interrupts(scfw_scan *scan, void *argument) {
    uint32_t exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    /* Thread mode, NMI and HardFault have no priority that could be changed. */
    if (exception < FIRST_SYSTEM_EXCEPTION) {
        scan(argument);
        return;
    }
    volatile uint8_t *priority = priority_of(exception);
    uint8_t own = *priority;
    uint8_t lowest = *priority_of(PENDSV);
    set_priority(priority, lowest > own ? lowest : own);
    scan(argument);
    set_priority(priority, own);
}

#endif

#endif
