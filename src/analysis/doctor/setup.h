/* All that the doctor knows of how a firmware's sampler is set up, and the checks that read it. */
#ifndef SCFW_ANALYSIS_DOCTOR_SETUP_H
#define SCFW_ANALYSIS_DOCTOR_SETUP_H

#include "analysis/doctor/devicetree.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/kconfig.h"

typedef enum {
    SAMPLER_NONE,
    SAMPLER_ZEPHYR_PERF,
    SAMPLER_FIRST_MODULE, /* our Zephyr module of release 0.1.0 */
    SAMPLER_MODULE,
    SAMPLER_PORTABLE, /* ours, on bare metal or under another kernel */
} sampler_kind;

typedef struct {
    const image *program;
    sampler_kind sampler;
    linked_symbol_list symbols;
    kconfig options;            /* empty if the firmware is not Zephyr's */
    devicetree tree;            /* empty without a build directory */
    text config_file, dts_file; /* `options` and `tree` borrow from these */
} sampler_setup;

/* Free the set-up whether or not this succeeds. */
bool setup_read(sampler_setup *setup, const image *program);
void setup_free(sampler_setup *setup);

static inline bool has_option(const sampler_setup *setup, const char *name) {
    return kconfig_has(&setup->options, name);
}

static inline int option_number(const sampler_setup *setup, const char *name) {
    return kconfig_number(&setup->options, name);
}

static inline bool has_symbol(const sampler_setup *setup, const char *name) {
    return find_linked_symbol(&setup->symbols, name) != NULL;
}

/* By default; such stacks need no frame pointers. */
bool records_sparse_stacks(const sampler_setup *setup);
/* Whether it is one of the functions by which Zephyr's perf is known. */
bool is_perf_function(const char *name);

/* The rate of `record` without --freq, for which the checks reckon. */
enum { USUAL_SAMPLING_HZ = 100 };

/* The fix for whatever only the first module does wrong. */
#define UPDATE_THE_MODULE "build with this program's version of the Zephyr module"

/* Each is in the file of its name, and is for a firmware that has a sampler. */
void check_timer(const sampler_setup *setup, finding_list *found);
void check_counter(const sampler_setup *setup, finding_list *found);
void check_priority(const sampler_setup *setup, finding_list *found);
void check_threads(const sampler_setup *setup, finding_list *found);
void check_output(const sampler_setup *setup, finding_list *found);
void check_code_ranges(const sampler_setup *setup, finding_list *found);
void check_cost(const sampler_setup *setup, finding_list *found);

#endif
