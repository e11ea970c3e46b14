/* The yardstick's activities as threads of yardstick_kernel.h. */
#ifndef SCFW_TESTS_FIRMWARE_YARDSTICK_THREADS_H
#define SCFW_TESTS_FIRMWARE_YARDSTICK_THREADS_H

/* The order is that of a Zephyr application, where cooperative threads outrank all others. */
enum {
    PRIORITY_BELOW_APPLICATION = 1,
    PRIORITY_HOG,
    PRIORITY_LOGGING,
    PRIORITY_MASKED,
    PRIORITY_CONTROL,
    PRIORITY_ABOVE_CONTROL,
    PRIORITY_WORK_QUEUE,
    PRIORITY_COOPERATIVE,
};

void threads_start(void);
/* From the kernel's tick, which is the control loop's period. */
void threads_tick(void);

#endif
