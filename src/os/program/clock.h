/* The time, and waiting for it to pass. */
#ifndef SCFW_OS_PROGRAM_CLOCK_H
#define SCFW_OS_PROGRAM_CLOCK_H

#include <stdint.h>
#include <time.h>

enum { MS_PER_SECOND = 1000 };

/* Milliseconds on a clock that never steps. */
int64_t os_now_ms(void);
/* The date and time in the user's zone. */
struct tm os_local_time(void);
/* Ctrl-C ends the pause early. */
void os_pause_ms(int wait_ms);

#endif
