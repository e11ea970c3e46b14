/* A workload for two_threads.c: what its two threads and its soft interrupt do. */
#ifndef SCFW_TESTS_FIRMWARE_WORK_H
#define SCFW_TESTS_FIRMWARE_WORK_H

/* Keeps a function a frame of its own. */
#define SEPARATE __attribute__((noinline))

void first_thread_work(unsigned round);
void second_thread_work(unsigned round);
void interrupt_work(unsigned round);

/* Work ends up here, so that the compiler cannot leave it out. */
extern volatile unsigned result;

#endif
