/* A model of a project from STM32CubeMX, after the manual's steps, on the manual's board. Its work
 * starts on every other tick. After each line of output it says whether the tick is right. */
#include "main.h"

#include <stddef.h>

#define SysTick_Handler cube_systick_handler

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_CURRENT REGISTER(0xe000e018)
#define SYSTICK_PRIORITY (*(volatile uint8_t *)0xe000ed23)
enum { SYSTICK_ON_CPU_CLOCK = 7, LOWEST_PRIORITY = 0xf0 };
enum { CPU_HZ = 25000000, TICK = CPU_HZ / 1000, TICKS_PER_STEP = 2, BOOT_TICKS = 10 };

/* The manual's. */
void uart_write(const char *text, size_t size);
uint32_t read_clock(void);
void control_step(void);
void start_profiler(void);
void poll_profiler(void);

uint32_t SystemCoreClock = CPU_HZ;
UART_HandleTypeDef huart2;
static volatile uint32_t tick_count;
static uint32_t start_time;

void SysTick_Handler(void) {
    tick_count++;
}

static void HAL_Init(void) {
    start_time = read_clock();
    SYSTICK_PRIORITY = LOWEST_PRIORITY;
    SYSTICK_RELOAD = TICK - 1;
    SYSTICK_CURRENT = 0;
    SYSTICK_CONTROL = SYSTICK_ON_CPU_CLOCK;
}

__attribute__((noinline)) static void wait_until(uint32_t count) {
    while (tick_count < count) {
    }
}

void HAL_UART_Transmit(UART_HandleTypeDef *uart, const uint8_t *bytes, uint16_t size,
                       uint32_t timeout) {
    static const char right[] = "the tick is right\n";
    static const char wrong[] = "the tick is wrong\n";
    (void)uart;
    (void)timeout;
    uart_write((const char *)bytes, size);
    /* A tick may come between the two readings. */
    int32_t error = (int32_t)((read_clock() - start_time) / TICK - tick_count);
    uart_write(error >= -1 && error <= 1 ? right : wrong, sizeof right - 1);
}

int main(void) {
    HAL_Init();
    wait_until(BOOT_TICKS);
    start_profiler();
    for (;;) {
        wait_until((tick_count / TICKS_PER_STEP + 1) * TICKS_PER_STEP);
        control_step();
        poll_profiler();
    }
}
