/* A kernel that runs its one system call on a stack of its own, and a thread that calls it from two
 * places. Of the time, 30% goes to the thread's own loop, 40% to the call from `first`, 20% to that
 * from `second`, and 10% to one from `hostile`, which claims to have registers that it has not. */
#include "board.h"
#include "work.h"

#include "scfw_console.h"
#include "scfw_system_call.h"

#ifndef METHOD
#define METHOD SCFW_STACKS_DEFAULT
#endif

enum { RATE_HZ = 2000, SAMPLES = 1000, TURNS = 3000, KERNEL_STACK_WORDS = 256 };

#define SPIN(turns)                                                                                \
    for (unsigned turn = (turns); turn > 0; turn--)                                                \
    __asm__ volatile("nop")
#define PREVENT_TAIL_CALL() __asm__ volatile("nop")

/* What the trap saves, at the top of the kernel's stack. */
typedef struct {
    uintptr_t pc, link, sp, frame;
} trap_frame;

static struct {
    uintptr_t words[KERNEL_STACK_WORDS];
    trap_frame saved;
} kernel_stack __attribute__((aligned(16)));

volatile unsigned result;
static volatile unsigned requested_turns;

static SEPARATE void kernel_loop(void) {
    SPIN(requested_turns);
}

/* Its frame is large, so that on AArch64 its frame record lies far from the stack's top. */
void handle_call(void);
__attribute__((used)) SEPARATE void handle_call(void) {
    volatile char locals[200];
    locals[0] = 0;
    kernel_loop();
    result = (unsigned)locals[0];
}

/* TRAP stands for a system call's instruction. It leaves the link register as it was, and gets to
 * kernel_entry by a jump, with the address to come back to in the frame. Like a real kernel's entry
 * code, that has no CFI. */
/* clang-format off */
#if defined(__arm__)
#define TRAP "mov r4, %0\n adr r0, 1f\n mov r1, lr\n mov r2, sp\n stm r4, {r0, r1, r2, r7}\n"     \
             "mov sp, r4\n b kernel_entry\n .balign 4\n 1: nop"
#define CHANGED "r0", "r1", "r2", "r3", "r4", "r12"
#define ENTRY_CODE "bl handle_call\n ldm r4, {r0, r1, r2}\n mov lr, r1\n mov sp, r2\n"            \
                   "adds r0, #1\n bx r0\n"
#elif defined(__riscv)
#define TRAP "la t1, 1f\n sw t1, 0(%0)\n sw ra, 4(%0)\n sw sp, 8(%0)\n sw s0, 12(%0)\n"           \
             "mv sp, %0\n j kernel_entry\n 1: nop"
#define CHANGED "t0", "t1", "t2", "t3", "t4", "t5", "t6", \
                "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7"
#define ENTRY_CODE "call handle_call\n lw t1, 0(sp)\n lw ra, 4(sp)\n lw sp, 8(sp)\n jr t1\n"
#else
#define TRAP "adr x0, 1f\n mov x1, sp\n stp x0, x30, [%0]\n stp x1, x29, [%0, 16]\n"              \
             "mov sp, %0\n b kernel_entry\n 1: nop"
#define CHANGED "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12",  \
                "x13", "x14", "x15", "x16", "x17"
#define ENTRY_CODE "bl handle_call\n ldp x0, x30, [sp]\n ldr x1, [sp, 16]\n mov sp, x1\n br x0\n"
#endif

__asm__(".text\n .balign 4\n .type kernel_entry, %function\n"
        "kernel_entry:\n" ENTRY_CODE
        ".size kernel_entry, . - kernel_entry\n");
/* clang-format on */

/* A leaf, whose caller is known only from the link register. */
static SEPARATE void system_call(unsigned turns) {
    requested_turns = turns;
    __asm__ volatile(TRAP : : "r"(&kernel_stack.saved) : CHANGED, "cc", "memory");
}

static SEPARATE void own_loop(void) {
    SPIN(3 * TURNS);
}

static SEPARATE void first(void) {
    system_call(4 * TURNS);
    PREVENT_TAIL_CALL();
}

static SEPARATE void second(void) {
    system_call(2 * TURNS);
    PREVENT_TAIL_CALL();
}

static volatile bool is_hostile;

static SEPARATE void hostile(void) {
    is_hostile = true;
    system_call(TURNS);
    is_hostile = false;
}

static void spoil_registers(scfw_context *caller) {
    /* Nothing is mapped there on any of the boards, so that a read would fault. */
    const uintptr_t unmapped = (uintptr_t)0xf0000000f0000000U;
    const uintptr_t wrong[] = {
        0,
        unmapped,
        UINTPTR_MAX - 15,
        caller->sp + 1,
        (uintptr_t)&kernel_stack.saved - 64,
        (uintptr_t)caller->stack.end + sizeof(uintptr_t),
    };
    static unsigned count;
    count++;
    caller->sp = wrong[count % (sizeof wrong / sizeof *wrong)];
    if (count % 7 == 0)
        caller->pc = 0;
}

static const scfw_range code = {.start = code_start, .end = code_end};
static const scfw_range stacks[] = {{.start = &kernel_stack, .end = &kernel_stack.saved},
                                    BOARD_STACKS};
/* `volatile` keeps GCC from warning of the arithmetic in BOARD_STACKS. */
static const scfw_range *volatile thread_stack = &stacks[1];

bool scfw_find_system_call(scfw_context *kernel, scfw_context *caller) {
    if (kernel->stack.start != &kernel_stack)
        return false;
    caller->pc = kernel_stack.saved.pc;
    caller->link = kernel_stack.saved.link;
    caller->sp = kernel_stack.saved.sp;
    caller->frame = kernel_stack.saved.frame;
    caller->stack.start = thread_stack->start;
    caller->stack.end = thread_stack->end;
    if (is_hostile)
        spoil_registers(caller);
    return true;
}

static uintptr_t buffer[20000];
static const scfw_config config = {.code = &code,
                                   .code_count = 1,
                                   .stacks = stacks,
                                   .stack_count = sizeof stacks / sizeof *stacks,
                                   .write = board_write,
                                   .clock_hz = BOARD_CLOCK_HZ};
static scfw_console console;

static SEPARATE void run_thread(void) {
    while (console.sampler.ticks < (uint64_t)SAMPLES * (BOARD_CLOCK_HZ / RATE_HZ)) {
        own_loop();
        first();
        second();
        hostile();
    }
}

/* With CONSOLE it records in version 2, and so with repeats. */
int main(void) {
#ifdef CONSOLE
    static const scfw_console_config setup = {.config = &config,
                                              .buffer = buffer,
                                              .size = sizeof buffer,
                                              .start_timer = board_start_sampling,
                                              .stop_timer = board_stop_sampling};
    const bool streams = false;
    console.setup = &setup;
    scfw_console_record(&console, 0, RATE_HZ, streams, METHOD);
    run_thread();
    scfw_console_stop(&console);
    scfw_console_dump(&console);
#else
    scfw_compact_init(&console.sampler, &config, METHOD, buffer, sizeof buffer);
    board_start_sampling(&console.sampler, BOARD_CLOCK_HZ / RATE_HZ);
    run_thread();
    board_stop_sampling(&console.sampler);
    scfw_compact_print(&console.sampler);
#endif
    return 0;
}
