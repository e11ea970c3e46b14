/* The sampler's core: records call stacks from a timer interrupt into the caller's buffer.
 *
 * It uses no libc and no heap, and prints nothing from the interrupt. Each CPU has a sampler of
 * its own, and calls to it come from that CPU. Choose a way to record in scfw_printbuf.h or
 * scfw_compact.h, and a timer in the port's header. */
#ifndef SCFW_SCFW_SAMPLER_H
#define SCFW_SCFW_SAMPLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* From `start` up to, but without, `end`. */
typedef struct {
    const void *start, *end;
} scfw_range;

/* The interrupted code. The port fills in the registers, and scfw_config.describe the rest. */
typedef struct {
    uintptr_t pc;
    uintptr_t link; /* LR, ra or x30 */
    uintptr_t sp;
    uintptr_t frame;         /* r7, s0 or x29 */
    uintptr_t second_link;   /* t0 on RISC-V, else 0 */
    bool in_interrupt;       /* another handler was running, and not a thread */
    const void *thread;      /* any pointer that identifies it, or NULL */
    const char *thread_name; /* copied; may be NULL */
    scfw_range stack;        /* the thread's; scfw_config.stacks are tried next */
} scfw_context;

/* Must outlive the sampler. Fields that are left zero take their defaults. */
typedef struct {
    const scfw_range *code;   /* readable, and unchanging unless skips_checksum is set */
    const scfw_range *stacks; /* without guard regions; nothing else is ever read as stack */
    uint8_t code_count, stack_count;
    uint16_t scan_words; /* the most stack words to look at for one sample; default 1024 */
    void (*write)(const char *text, size_t size); /* gets whole lines */
    void (*describe)(scfw_context *context);      /* optional; runs in the interrupt */

    /* For the compact format only. */
    uint32_t clock_hz;    /* of the timer */
    uint8_t cpu;          /* its number, where several CPUs record */
    uint8_t thread_limit; /* how many threads get a name */
    uint8_t line_length;  /* 40 to 255 characters; default 126 */
    bool skips_checksum;  /* of the code, by which the host tells a wrong ELF */
    scfw_range build_id;  /* the GNU build id's bytes, if the firmware has one */
} scfw_config;

/* The fields are private. */
typedef struct scfw_sampler {
    volatile bool running; /* first, since Thumb-1 reaches only 32 bytes with a load of a byte */
    const scfw_config *config;
    /* The format's function that stores one sample, and its buffer. */
    void (*record)(struct scfw_sampler *sampler, const scfw_context *context);
    void *storage;
    uint32_t period; /* in ticks of the timer */
    uint32_t dither; /* a mask of the random ticks in a period; 0 until scfw_next_period */
    uint32_t random;
    uint32_t chosen_period;    /* if not 0, what scfw_next_period returns */
    volatile uint32_t dropped; /* samples whose registers could not be read */
    volatile uint64_t ticks;   /* spent recording */
    const char *clock_name;
    uint32_t last_due; /* the port's: the low half of the time when the last sample fell due */
} scfw_sampler;

/* For a timer that the caller owns; the ports' start and stop functions call these. `period` is
 * in ticks of that timer. Starting again goes on with the same recording. */
void scfw_start(scfw_sampler *sampler, uint32_t period, const char *clock_name);
void scfw_stop(scfw_sampler *sampler);

/* The ticks until the next sample: within a quarter of the period, at random, so that sampling
 * cannot fall into step with periodic work. A recording that used it is declared as dithered.
 * The real-time console widens this to a half, unless that would need a timer of more bytes. */
uint32_t scfw_next_period(scfw_sampler *sampler);

/* Takes one sample, in the timer's interrupt, `ticks` after the one before. A NULL context counts
 * as a dropped sample. */
void scfw_sample(scfw_sampler *sampler, scfw_context *context, uint32_t ticks);

#ifdef __cplusplus
}
#endif

#endif
