/* Every read of code. Some instruction buses, such as the ESP32-C3's, allow only aligned reads of
 * four bytes. `volatile` keeps the compiler from narrowing a read, and lets it read address 0. */
#ifndef SCFW_TARGET_SRC_CODE_READS_H
#define SCFW_TARGET_SRC_CODE_READS_H

#include <stdint.h>

enum { SCFW_CODE_WORD = sizeof(uint32_t), SCFW_BYTE_BITS = 8 };

static inline uint32_t scfw_code_word_around(uintptr_t address) {
    return *(const volatile uint32_t *)(address - address % SCFW_CODE_WORD);
}

static inline uint8_t scfw_code_byte(uintptr_t address) {
    unsigned bytes_below = address % SCFW_CODE_WORD;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        bytes_below = SCFW_CODE_WORD - 1 - bytes_below;
    return (uint8_t)(scfw_code_word_around(address) >> bytes_below * SCFW_BYTE_BITS);
}

/* For an even address in little-endian code. */
static inline uint16_t scfw_code_halfword(uintptr_t address) {
#ifdef __arm__
    /* A Cortex-M's buses allow any size, and this is in the scan's inner loop. */
    return *(const uint16_t *)address;
#else
    unsigned bytes_below = address % SCFW_CODE_WORD;
    return (uint16_t)(scfw_code_word_around(address) >> bytes_below * SCFW_BYTE_BITS);
#endif
}

#endif
