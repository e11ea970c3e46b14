/* Which timer takes the samples, and what it cannot see. */
#include "analysis/doctor/setup.h"

#include "base/cursor.h"

#define TOPIC "timer"
#define CHOOSE_A_COUNTER                                                                           \
    "build with `-S scfw`, or name a counter in an overlay: "                                      \
    "/ { chosen { scfw,counter = &LABEL; }; };"

/* Zephyr's default on tickless hardware. There a 1 kHz loop's share came out within 2.1 points, and
 * at 100 Hz a loop that took 15% showed as 1%. */
enum { FINE_TICK_HZ = 10000 };

static const struct {
    const char *option, *timer;
} spare_timers[] = {
    {.option = "SCFW_CMSDK", .timer = "the board's spare timer0"},
    {.option = "SCFW_STELLARIS", .timer = "the board's spare timer0"},
    {.option = "SCFW_CNTP", .timer = "the CPU's physical timer"},
    {.option = "SCFW_MTIME", .timer = "a share of the machine timer"},
};

static void add_tick_warning(const sampler_setup *setup, finding_list *found) {
    int hz = option_number(setup, "SYS_CLOCK_TICKS_PER_SEC");
    start_finding(found, SETUP_WARNING, TOPIC, "the kernel's tick");
    if (hz)
        add_detail(found, ", at %d Hz", hz);
    add_detail(found, "; samples miss timer callbacks, and all work that starts on one tick and "
                      "ends before the next");
}

static void suggest_finer_tick(const sampler_setup *setup, finding_list *found) {
    if (option_number(setup, "SYS_CLOCK_TICKS_PER_SEC") < FINE_TICK_HZ)
        add_fix(found, " (failing that, CONFIG_SYS_CLOCK_TICKS_PER_SEC=%d misses less)",
                FINE_TICK_HZ);
}

static void check_perf_timer(const sampler_setup *setup, finding_list *found) {
    add_tick_warning(setup, found);
    add_detail(found, "; perf's fixed period can also fall into step with periodic work");
    if (has_option(setup, "X86"))
        add_fix(found, "record at a rate that no periodic work shares, such as --freq 97");
    else
        add_fix(found, "add this project as a module, and build with `-S scfw`");
    suggest_finer_tick(setup, found);
}

static void check_module_timer(const sampler_setup *setup, finding_list *found) {
    if (has_option(setup, "SCFW_COUNTER")) {
        check_counter(setup, found);
        check_priority(setup, found);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(spare_timers); i++) {
        if (!has_option(setup, spare_timers[i].option))
            continue;
        start_finding(found, SETUP_OK, TOPIC, "%s, with a dithered period", spare_timers[i].timer);
        check_priority(setup, found);
        return;
    }
    add_tick_warning(setup, found);
    if (setup->sampler == SAMPLER_FIRST_MODULE)
        add_fix(found, UPDATE_THE_MODULE "; if it finds no spare timer, ");
    add_fix(found, CHOOSE_A_COUNTER);
    suggest_finer_tick(setup, found);
}

/* Without --gc-sections every port's functions are linked, so a handler counts only if its address
 * is stored somewhere, as it is in the vector table. */
static bool is_installed(const sampler_setup *setup, const char *handler) {
    const linked_symbol *function = find_linked_symbol(&setup->symbols, handler);
    if (!function)
        return false;
    const image *program = setup->program;
    for (size_t i = 0; i < program->sections.count; i++) {
        section *part = &program->sections.at[i];
        cursor words = {.at = image_section_bytes(program, part),
                        .left = (size_t)(part->end - part->start),
                        .big_endian = program->big_endian};
        while (words.at && words.left) {
            uint64_t word = cursor_uint(&words, sizeof(uint32_t));
            if (without_thumb_bit(program->rules, word) == function->value)
                return true;
        }
    }
    return false;
}

static void check_portable_timer(const sampler_setup *setup, finding_list *found) {
    if (is_installed(setup, "scfw_freertos_tick_handler")) {
        start_finding(found, SETUP_WARNING, TOPIC,
                      "FreeRTOS's tick; samples miss all work that starts on one tick and ends "
                      "before the next");
        add_fix(found, "give the sampler a timer of its own, with scfw_freertos_start");
        return;
    }
    if (is_installed(setup, "scfw_systick_handler")) {
        start_finding(
            found, SETUP_NOTE, TOPIC,
            "SysTick; on chips where it stops in WFI, such as nRF52 and i.MX RT, idle time "
            "is not seen");
        return;
    }
    start_finding(
        found, SETUP_UNKNOWN, TOPIC,
        "the firmware sets it up as it runs; it should outrank the handlers that you want "
        "to see");
}

void check_timer(const sampler_setup *setup, finding_list *found) {
    if (setup->sampler == SAMPLER_ZEPHYR_PERF)
        check_perf_timer(setup, found);
    else if (setup->sampler == SAMPLER_PORTABLE)
        check_portable_timer(setup, found);
    else
        check_module_timer(setup, found);
}
