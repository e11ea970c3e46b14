/* The kernel on mps2-an385. Its tick is TIMER0, which leaves SysTick to the sampler. */
#include "yardstick_kernel.h"
#include "board.h"
#include "yardstick.h"
#include "yardstick_mps2.h"

#ifdef __arm__

#define NVIC_ENABLE (*(volatile uint32_t *)0xe000e100)
#define NVIC_PRIORITY ((volatile uint8_t *)0xe000e400)

enum { THREAD_LIMIT = 10, EVENT_LIMIT = 12, MUTEX_LIMIT = 4, STACK_WORDS = 512 };
/* Below the sampler's 0, and above the thread switch's 0xff. */
enum { HANDLER_PRIORITY = 0x80 };

typedef struct {
    const char *name;
    unsigned priority;
    bool is_cooperative;
    scfw_range stack;
    void *registers;
    kernel_event *volatile awaited;
} thread;

struct kernel_event {
    volatile uint32_t signals;
    thread *volatile owner; /* of the mutex that this event belongs to, if any */
};

struct kernel_mutex {
    kernel_event is_free;
};

static thread threads[THREAD_LIMIT] = {{.name = "idle"}};
static unsigned thread_count = 1;
static thread *volatile current = &threads[0];

uint32_t mask_interrupts(void) {
    uint32_t previous;
    __asm__ volatile("mrs %0, primask\ncpsid i" : "=r"(previous) : : "memory");
    return previous;
}

void restore_interrupts(uint32_t previous) {
    __asm__ volatile("msr primask, %0\nisb" : : "r"(previous) : "memory");
}

const void *kernel_new_thread(const char *name, void (*entry)(void), unsigned priority) {
    static uintptr_t stacks[THREAD_LIMIT][STACK_WORDS] __attribute__((aligned(8)));
    uintptr_t *bottom = stacks[thread_count];
    uintptr_t *top = bottom + STACK_WORDS;
    threads[thread_count] = (thread){.name = name,
                                     .priority = priority,
                                     .stack = {.start = bottom, .end = top},
                                     .registers = board_new_thread(top, entry)};
    thread_count++;
    return &threads[thread_count - 1];
}

void kernel_make_cooperative(void) {
    current->is_cooperative = true;
}

static bool is_runnable(const thread *candidate) {
    return !candidate->awaited || candidate->awaited->signals;
}

/* The thread itself, or the owner of the mutex that it waits for, or NULL if neither can run. */
static thread *runner_for(thread *candidate) {
    if (is_runnable(candidate))
        return candidate;
    thread *owner = candidate->awaited->owner;
    return owner && is_runnable(owner) ? owner : NULL;
}

static thread *next_thread(void) {
    if (current->is_cooperative && is_runnable(current))
        return current;
    thread *best = &threads[0];
    unsigned best_priority = 0;
    for (unsigned i = 1; i < thread_count; i++) {
        thread *runner = threads[i].priority > best_priority ? runner_for(&threads[i]) : NULL;
        if (runner) {
            best = runner;
            best_priority = threads[i].priority;
        }
    }
    return best;
}

__attribute__((used)) void *soft_interrupt(void *thread_state) {
    current->registers = thread_state;
    current = next_thread();
    return current->registers;
}

kernel_event *kernel_new_event(void) {
    static kernel_event events[EVENT_LIMIT];
    static unsigned count;
    count++;
    return &events[count - 1];
}

void kernel_signal(kernel_event *event) {
    event->signals++;
    board_raise_soft_interrupt();
}

/* Returns with interrupts masked, once the event has a signal. */
static void wait_and_mask(kernel_event *event) {
    mask_interrupts();
    while (!event->signals) {
        current->awaited = event;
        board_raise_soft_interrupt();
        restore_interrupts(0);
        mask_interrupts();
    }
    current->awaited = NULL;
}

uint32_t kernel_wait(kernel_event *event) {
    wait_and_mask(event);
    uint32_t signals = event->signals;
    event->signals = 0;
    restore_interrupts(0);
    return signals;
}

kernel_mutex *kernel_new_mutex(void) {
    static kernel_mutex mutexes[MUTEX_LIMIT];
    static unsigned count;
    kernel_mutex *mutex = &mutexes[count];
    count++;
    mutex->is_free.signals = 1;
    return mutex;
}

void kernel_lock(kernel_mutex *mutex) {
    wait_and_mask(&mutex->is_free);
    mutex->is_free.signals = 0;
    mutex->is_free.owner = current;
    restore_interrupts(0);
}

void kernel_unlock(kernel_mutex *mutex) {
    uint32_t previous = mask_interrupts();
    mutex->is_free.owner = NULL;
    kernel_signal(&mutex->is_free);
    restore_interrupts(previous);
}

void kernel_describe(scfw_context *context) {
    context->thread = current;
    context->thread_name = current->name;
    context->stack = current->stack;
}

static void tick_handler(void) {
    MPS2_TIMER0->interrupt_clear = 1;
    on_tick();
}

/* The linker puts these right after the board's 16 vectors. */
__attribute__((section(".vectors"), used)) static void (*const interrupt_vectors[])(void) = {
    [MPS2_TIMER0_INTERRUPT] = tick_handler,
    [MPS2_TIMER1_INTERRUPT] = on_wire_timer,
};

static void enable_interrupt(unsigned number) {
    NVIC_PRIORITY[number] = HANDLER_PRIORITY;
    NVIC_ENABLE = 1U << number;
}

__attribute__((noinline)) static void idle(void) {
    for (;;)
        __asm__ volatile("wfi");
}

void kernel_run(void) {
    MPS2_TIMER0->reload = clock_hz / KERNEL_TICK_HZ - 1;
    MPS2_TIMER0->control = MPS2_TIMER_RUNS | MPS2_TIMER_INTERRUPTS;
    enable_interrupt(MPS2_TIMER0_INTERRUPT);
    enable_interrupt(MPS2_TIMER1_INTERRUPT);
    board_raise_soft_interrupt();
    idle();
}

#endif
