/* As much of STM32Cube's interface as the manual's recipe uses. */
#ifndef SCFW_TESTS_FIRMWARE_CUBE_MAIN_H
#define SCFW_TESTS_FIRMWARE_CUBE_MAIN_H

#include <stdint.h>

#define HAL_MAX_DELAY UINT32_MAX

typedef struct {
    int unused;
} UART_HandleTypeDef;

extern uint32_t SystemCoreClock;
void HAL_UART_Transmit(UART_HandleTypeDef *uart, const uint8_t *bytes, uint16_t size,
                       uint32_t timeout);

#endif
