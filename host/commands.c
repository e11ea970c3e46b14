#include "commands.h"

#include <stdio.h>
#include <string.h>

static const command_spec commands[] = {
    {COMMAND_COLLAPSE, NULL, "[options] FILE...",
     "folded stacks, or the format that -o or --format names",
     "  stackcollapse-fw uart.log build/zephyr/zephyr.elf > profile.folded\n"
     "  stackcollapse-fw uart.log zephyr.elf -o profile.html\n"
     "  stackcollapse-fw --dump last --inline handler.log build/\n"
     "  cat uart.log | stackcollapse-fw - zephyr.elf mcuboot.elf extension.llext@0x20004000\n",
     run_collapse},
    {COMMAND_TOP, "top", "top [options] FILE...", "table of the hottest functions",
     "  stackcollapse-fw top --limit 20 uart.log zephyr.elf\n"
     "  stackcollapse-fw top --callers '^memcpy$' profile.cbor\n",
     run_top},
    {COMMAND_DIFF, "diff", "diff BEFORE AFTER", "compare two saved profiles or folded files",
     "  stackcollapse-fw diff before.cbor after.cbor\n"
     "  stackcollapse-fw diff before.cbor after.cbor -o diff.svg\n",
     run_diff},
    {COMMAND_CHECK, "check", "check [options] FILE...",
     "pass or fail against budgets or a baseline",
     "  stackcollapse-fw check --max 'crc_.*=12%' --min '^idle$=30%' uart.log zephyr.elf\n"
     "  stackcollapse-fw check --baseline main.cbor --junit report.xml uart.log zephyr.elf\n",
     run_check},
    {COMMAND_RECORD, "record", "record [options] ELF...", "drive a board, then as the first form",
     "  stackcollapse-fw record --port /dev/ttyACM0 build/zephyr/zephyr.elf -o profile.svg\n"
     "  stackcollapse-fw record --ssh lab --port /dev/ttyUSB0 --rounds 5 zephyr.elf\n"
     "  stackcollapse-fw record --tcp localhost:19021 --send 'bench run' --until PASS zephyr.elf\n",
     run_record},
    {COMMAND_DOCTOR, "doctor", "doctor ELF",
     "what this build lacks for a good profile, and the fix",
     "  stackcollapse-fw doctor build/zephyr/zephyr.elf\n", run_doctor},
};

const command_spec *command_named(const char *word) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].name && !strcmp(commands[i].name, word))
            return &commands[i];
    return NULL;
}

const command_spec *command_of(command id) {
    const command_spec *found = commands;
    while (found->id != id)
        found++;
    return found;
}

static void print_option(const option_spec *spec) {
    int width = spec->letter ? printf("  -%c, --%s", spec->letter, spec->name)
                             : printf("  --%s", spec->name);
    if (spec->value_name)
        width += printf(" %s", spec->value_name);
    printf("%*s%s\n", MAX(24 - width, 1), "", spec->help);
}

void print_help(command id) {
    puts("Usage:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (id == COMMAND_COLLAPSE || id == commands[i].id)
            printf("  stackcollapse-fw %-26s %s\n", commands[i].usage, commands[i].purpose);
    puts("\nA FILE is an ELF, ELF@OFFSET, a Zephyr build directory, a UART log, a saved profile, "
         "folded\n"
         "text or perf text, in any order; - is standard input. Each subcommand has its own "
         "--help.\n\nOptions:");
    for (const option_spec *spec = option_specs; spec->name; spec++)
        if (spec->commands & id)
            print_option(spec);
    printf("\nExamples:\n%s", command_of(id)->examples);
    puts("\nExit status: 0 done, 1 budget exceeded, 2 wrong usage, 3 unusable input or output,\n4 "
         "the ELF is not the firmware that made the capture, 5 too few samples to decide.");
}
