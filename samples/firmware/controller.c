/* Every leaf runs the same loop, so a function's share of the time is its share of the units:
 *
 *   control_step  read_sensors    read_adc       10
 *                                 calibrate      10
 *                 run_filter      fir_filter     35
 *                                 update_pid     15
 *                 send_telemetry  encode_frame   10
 *                                 compute_crc    20 */
#include "controller.h"

#ifndef ENCODE_UNITS
#define ENCODE_UNITS 10
#endif

#define FUNCTION __attribute__((noinline)) static void

static volatile unsigned state;

__attribute__((always_inline)) static inline void work(unsigned units, unsigned seed) {
    for (unsigned step = 0; step < units * 100; step++)
        state = state ^ (step + seed);
}

FUNCTION read_adc(void) {
    work(10, 1);
}

FUNCTION calibrate(void) {
    work(10, 2);
}

FUNCTION fir_filter(void) {
    work(35, 3);
}

FUNCTION update_pid(void) {
    work(15, 4);
}

FUNCTION encode_frame(void) {
    work(ENCODE_UNITS, 5);
}

FUNCTION compute_crc(void) {
    work(20, 6);
}

/* Each caller ends with a store, since a tail call would leave it out of the stack. */
FUNCTION read_sensors(void) {
    read_adc();
    calibrate();
    state = 0;
}

FUNCTION run_filter(void) {
    fir_filter();
    update_pid();
    state = 0;
}

FUNCTION send_telemetry(void) {
    encode_frame();
    compute_crc();
    state = 0;
}

__attribute__((noinline)) void control_step(void) {
    read_sensors();
    run_filter();
    send_telemetry();
    state = 0;
}
