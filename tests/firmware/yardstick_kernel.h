/* A small preemptive kernel with fixed priorities, for the yardstick. */
#ifndef SCFW_TESTS_FIRMWARE_YARDSTICK_KERNEL_H
#define SCFW_TESTS_FIRMWARE_YARDSTICK_KERNEL_H

#include "scfw_sampler.h"

enum { KERNEL_TICK_HZ = 1000 };

typedef struct kernel_event kernel_event;
typedef struct kernel_mutex kernel_mutex;

/* The runnable thread with the highest priority runs. The idle thread has priority 0. Returns
 * what kernel_describe identifies the thread by. */
const void *kernel_new_thread(const char *name, void (*entry)(void), unsigned priority);
/* No thread preempts the caller from now on; it gives way only by waiting. */
void kernel_make_cooperative(void);

kernel_event *kernel_new_event(void);
/* From an interrupt. */
void kernel_signal(kernel_event *event);
/* Waits for a signal, and returns how many have come since the last call. */
uint32_t kernel_wait(kernel_event *event);

/* A mutex lends the priority of a waiting thread to its owner. */
kernel_mutex *kernel_new_mutex(void);
void kernel_lock(kernel_mutex *mutex);
void kernel_unlock(kernel_mutex *mutex);

/* For scfw_config.describe. */
void kernel_describe(scfw_context *context);

/* Starts the tick and the threads. The caller becomes the idle thread. */
void kernel_run(void);

/* The application's interrupt handlers, which share one priority. */
void on_tick(void);
void on_wire_timer(void);

#endif
