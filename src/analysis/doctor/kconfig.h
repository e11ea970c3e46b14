/* The Kconfig options that a Zephyr build has set. */
#ifndef SCFW_ANALYSIS_DOCTOR_KCONFIG_H
#define SCFW_ANALYSIS_DOCTOR_KCONFIG_H

#include "analysis/doctor/linked_symbols.h"

typedef struct {
    span name;     /* without "CONFIG_"; borrowed from the symbols or the text */
    int32_t value; /* 1 for `y` and for a string */
} kconfig_option;

typedef VEC(kconfig_option) kconfig;

/* Zephyr links each option that is set into its ELF, as a constant. */
bool kconfig_from_symbols(kconfig *options, const linked_symbol_list *symbols);
/* From the contents of a .config file. */
bool kconfig_from_text(kconfig *options, span contents);

/* Whether it is `y`, or has a value. */
bool kconfig_has(const kconfig *options, const char *name);
/* 0 if it is not set. */
int32_t kconfig_number(const kconfig *options, const char *name);

#endif
