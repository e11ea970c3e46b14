/* The commands that `stackcollapse-fw record` sends, for any shell or none:
 *
 *     scfw record MS HZ [sparse|walked]   into the buffer; with 0 ms, until `scfw stop`
 *     scfw stream MS HZ [sparse|walked]   the same, printing as it goes
 *     scfw stop | dump | status
 *
 * Call these functions from one thread at a time, and never from an interrupt. */
#ifndef SCFW_SCFW_CONSOLE_H
#define SCFW_SCFW_CONSOLE_H

#include "scfw_compact.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const scfw_config *config; /* with clock_hz set */
    uintptr_t *buffer;
    size_t size; /* of the buffer, in bytes */
    void (*start_timer)(scfw_sampler *sampler, uint32_t period);
    void (*stop_timer)(scfw_sampler *sampler);
} scfw_console_config;

/* Starts zeroed but for the first field. The others are private. */
typedef struct {
    const scfw_console_config *setup;
    scfw_sampler sampler;
    /* The format's own sampler.record; NULL before the first recording. */
    void (*record)(scfw_sampler *sampler, const scfw_context *context);
    uint64_t tick_limit;
    bool is_active; /* from a recording's start until "done" is printed */
    bool streams;
    uint8_t typed_count; /* the size of `typed` marks a line that is too long */
    char typed[48];
} scfw_console;

/* For firmware without a shell: takes the UART's input, and ignores lines that are not ours. */
void scfw_console_receive(scfw_console *console, char byte);

/* For a shell: runs one command, split into words from "scfw" on. False if it printed an error. */
bool scfw_console_run(scfw_console *console, size_t count, const char *const *words);

/* Prints what is ready to stream, and ends a recording whose time is up. Call it every 20 ms or
 * so while it returns true. Sampling ends on time even if this call comes late. */
bool scfw_console_poll(scfw_console *console);

/* The commands as calls. False if they printed an error. */
bool scfw_console_record(scfw_console *console, uint32_t milliseconds, uint32_t hz, bool streams,
                         const scfw_stack_method *method);
void scfw_console_stop(scfw_console *console);
bool scfw_console_dump(scfw_console *console);
/* Calling this at boot lets `record` notice a reboot at once. */
void scfw_console_status(const scfw_console *console);

#ifdef __cplusplus
}
#endif

#endif
