/* A workload for two_threads.c: what its two threads and its soft interrupt do. */
#ifndef SCFW_TESTS_FIRMWARE_WORK_H
#define SCFW_TESTS_FIRMWARE_WORK_H

#define SEPARATE __attribute__((noinline))

void first_thread_work(unsigned round);
void second_thread_work(unsigned round);
void interrupt_work(unsigned round);

extern volatile unsigned result;

#endif
