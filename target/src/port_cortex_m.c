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

/* What secure code's frame starts with, if a non-secure exception has been on the way in. */
typedef struct {
    uintptr_t signature, reserved, r4, r5, r6, r7, r8, r9, r10, r11;
} extra_frame;

/* The PCs that stand for all code of the other security state. No code can lie there. */
#define PC_IN_SECURE_WORLD 0xfefffffeU
#define PC_IN_NON_SECURE_WORLD 0xfefffffcU

static bool is_in_other_world(uintptr_t exception_return) {
    if (__ARM_ARCH < 8)
        return false;
    bool frame_is_secure = exception_return & SCFW_EXC_RETURN_SECURE_STACK;
    bool handler_is_secure = exception_return & SCFW_EXC_RETURN_SECURE_HANDLER;
    return frame_is_secure != handler_is_secure;
}

static bool has_extra_frame(uintptr_t exception_return) {
    return __ARM_ARCH >= 8 && !(exception_return & SCFW_EXC_RETURN_PLAIN_STACKING);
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

/* In the handler's own security state. A handler of the other state leaves the choice of the
 * process stack as it was, but runs with the main one. */
static uintptr_t find_stack_pointer(const scfw_cortex_m_entry *entry) {
    if (__ARM_ARCH >= 8 && !(entry->exception_return & SCFW_EXC_RETURN_THREAD_MODE))
        return entry->main_stack;
    if (entry->exception_return & SCFW_EXC_RETURN_PROCESS_STACK)
        return entry->process_stack;
    return entry->main_stack;
}

static size_t padding_size(const exception_frame *frame) {
    return (frame->xpsr & XPSR_PADDED) ? SCFW_WORD : 0;
}

/* The registers are on the other state's stack. Ours still holds the calls that led there. */
static void describe_other_world(const scfw_config *config, scfw_context *context,
                                 uintptr_t exception_return) {
    bool is_secure = exception_return & SCFW_EXC_RETURN_SECURE_STACK;
    context->pc = is_secure ? PC_IN_SECURE_WORLD : PC_IN_NON_SECURE_WORLD;
    context->link = 0;
    context->frame = 0;
    if (!scfw_find_stack(config, context, 0)) {
        context->stack.start = NULL;
        context->stack.end = (const void *)context->sp;
    }
}

/* Takes the registers from the frame at context->sp. False if that is in no known stack. */
static bool read_frame(const scfw_config *config, scfw_context *context,
                       uintptr_t exception_return) {
    size_t extra_size = has_extra_frame(exception_return) ? sizeof(extra_frame) : 0;
    size_t size = extra_size + frame_size(exception_return);
    const extra_frame *extra = (const extra_frame *)context->sp;
    const exception_frame *frame = (const exception_frame *)(context->sp + extra_size);
    if (!scfw_find_stack(config, context, size))
        return false;

    if (extra_size > 0)
        context->frame = extra->r7;
    context->pc = frame->pc;
    context->link = frame->lr;
    context->sp += size;
    if (context->sp + SCFW_WORD <= (uintptr_t)context->stack.end)
        context->sp += padding_size(frame);
    return true;
}

/* This takes the place of scfw_sample, which needs the PC first. Here the PC is on the stack, and
 * may be read only once the frame is known to lie in one. */
void scfw_cortex_m_sample(scfw_sampler *sampler, const scfw_cortex_m_entry *entry, uint32_t ticks) {
    uintptr_t exception_return = entry->exception_return;
    if (!sampler->running)
        return;
    sampler->ticks += ticks;

    /* Assigned one by one, since an initializer may call memset. */
    scfw_context context;
    context.sp = find_stack_pointer(entry);
    context.frame = entry->r7;
    context.second_link = 0;
    context.in_interrupt = !(exception_return & SCFW_EXC_RETURN_THREAD_MODE);
    context.thread = NULL;
    context.thread_name = NULL;
    context.stack.start = NULL;
    context.stack.end = NULL;
    if (is_in_other_world(exception_return)) {
        describe_other_world(sampler->config, &context, exception_return);
    } else if (!read_frame(sampler->config, &context, exception_return)) {
        sampler->dropped++;
        return;
    }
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
