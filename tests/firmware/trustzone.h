/* What the two images of the TrustZone test share. Every leaf runs the same loop, so a function's
 * share of the time is its share of the units. */
#ifndef SCFW_TESTS_FIRMWARE_TRUSTZONE_H
#define SCFW_TESTS_FIRMWARE_TRUSTZONE_H

#include "board_setup.h"

/* Odd, so that the firmware does not fall into step with the samples. */
enum { ROUNDS = 150, RATE_HZ = 997, TURNS_PER_UNIT = 100 };

static volatile unsigned work_result;

__attribute__((always_inline)) static inline void work(unsigned units) {
    for (unsigned turn = 0; turn < units * TURNS_PER_UNIT; turn++)
        work_result = work_result ^ turn;
}

static const scfw_config config = {BOARD_CONFIG, .write = board_write};

/* The secure image's entries. */
void secure_work(unsigned units);
void secure_work_in_handler(void);
/* Records itself, while it takes turns with the non-secure `callback`. */
void secure_profile(void (*callback)(unsigned units));

#endif
