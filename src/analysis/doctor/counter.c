/* Whether the counter that the devicetree chooses for the Zephyr module suits it. */
#include "analysis/doctor/setup.h"

#define TOPIC "counter"

enum {
    SHORT_COUNTER_BITS = 16,
    SHORT_COUNTER_STEPS = 1 << SHORT_COUNTER_BITS,
    /* At this rate 16 bits take 65 ms for a turn, and still time a sample to a microsecond. */
    GOOD_COUNTER_HZ = 1000000,
    /* The base clock of an nRF timer whose node states none. Its prescaler is a power of two. */
    NRF_TIMER_HZ = 16000000,
    NRF_LARGEST_PRESCALER = 9,
};

/* A counter of 16 bits. */
typedef struct {
    const tree_node *node; /* the one with the prescaler; NULL if the counter is wider or unknown */
    const char *property;
    uint32_t hz;
    uint32_t good_prescaler; /* gives about GOOD_COUNTER_HZ */
} short_counter;

static short_counter describe_nrf_timer(const tree_node *timer) {
    if (node_number(timer, "max-bit-width", 0) != SHORT_COUNTER_BITS)
        return (short_counter){0};
    uint32_t base_hz = node_number(timer, "max-frequency", NRF_TIMER_HZ);
    uint32_t prescaler = MIN(node_number(timer, "prescaler", 0), NRF_LARGEST_PRESCALER);
    short_counter counter = {.node = timer, .property = "prescaler", .hz = base_hz >> prescaler};
    while (base_hz >> counter.good_prescaler > GOOD_COUNTER_HZ)
        counter.good_prescaler++;
    return counter;
}

/* The devicetree does not state the width. It is 32 bits for these timers, except that STM32F1 and
 * L0 have none so wide, and L1 only TIM5. */
static bool is_wide_stm32_timer(const sampler_setup *setup, span name) {
    if (has_option(setup, "SOC_SERIES_STM32F1X") || has_option(setup, "SOC_SERIES_STM32L0X"))
        return false;
    if (span_is(name, "timers2"))
        return !has_option(setup, "SOC_SERIES_STM32L1X");
    if (span_is(name, "timers3") || span_is(name, "timers4"))
        return has_option(setup, "SOC_SERIES_STM32U5X");
    return span_is(name, "timers5") || span_is(name, "timers23") || span_is(name, "timers24");
}

/* A timer's clock is taken for the CPU's. On a slower bus it is commonly half of that. */
static short_counter describe_stm32_timer(const sampler_setup *setup, const tree_node *timer) {
    if (is_wide_stm32_timer(setup, node_name(timer)))
        return (short_counter){0};
    uint32_t kernel_hz = (uint32_t)option_number(setup, "SYS_CLOCK_HW_CYCLES_PER_SEC");
    const tree_node *clocks = node_with_label(&setup->tree, span_of("rcc"));
    uint32_t base_hz = node_number(clocks, "clock-frequency", kernel_hz);
    uint64_t divisor = (uint64_t)node_number(timer, "st,prescaler", 0) + 1;
    return (short_counter){.node = timer,
                           .property = "st,prescaler",
                           .hz = (uint32_t)(base_hz / divisor),
                           .good_prescaler = MAX(base_hz / GOOD_COUNTER_HZ, 1) - 1};
}

static short_counter describe_counter(const sampler_setup *setup, const tree_node *node) {
    if (node_is_compatible(node, "nordic,nrf-timer"))
        return describe_nrf_timer(node);
    const tree_node *parent = parent_node(&setup->tree, node);
    if (node_is_compatible(parent, "st,stm32-timers"))
        return describe_stm32_timer(setup, parent);
    return (short_counter){0};
}

/* The module sets an alarm at most half a turn ahead. */
static void check_width(const sampler_setup *setup, const tree_node *node, finding_list *found) {
    short_counter counter = describe_counter(setup, node);
    if (!counter.node || counter.hz / USUAL_SAMPLING_HZ <= SHORT_COUNTER_STEPS / 2)
        return;
    uint64_t turn_us = UINT64_C(1000000) * SHORT_COUNTER_STEPS / counter.hz;
    start_finding(found, SETUP_WARNING, TOPIC, "its 16 bits last about %u us, so ",
                  (unsigned)turn_us);
    if (setup->sampler == SAMPLER_FIRST_MODULE)
        add_detail(found, "sampling can be much faster than was asked for");
    else
        add_detail(found, "a sample at %d Hz takes several interrupts, and a late one loses time",
                   USUAL_SAMPLING_HZ);
    span name = node_name(counter.node);
    add_fix(found, "in an overlay: &%.*s { %s = <%u>; };", (int)name.size, name.at,
            counter.property, (unsigned)counter.good_prescaler);
}

/* Zephyr's link layer depends on timer0 being disabled. On nRF5340's application core the link
 * layer is on the other core. */
static void check_bluetooth(const sampler_setup *setup, const tree_node *node,
                            finding_list *found) {
    if (!has_option(setup, "BT") || has_option(setup, "SOC_NRF5340_CPUAPP"))
        return;
    bool takes_timer0 = has_option(setup, "HAS_HW_NRF_TIMER0");
    if (node)
        takes_timer0 =
            node_is_compatible(node, "nordic,nrf-timer") && span_is(node_name(node), "timer0");
    if (!takes_timer0)
        return;
    start_finding(found, SETUP_WARNING, TOPIC,
                  "timer0 is enabled, but Bluetooth's link layer needs it for itself");
    add_fix(found, "leave timer0 disabled, and build with `-S scfw`, which takes timer3");
}

/* What later modules handle, or refuse to build. */
static void check_first_module(const sampler_setup *setup, const tree_node *node,
                               finding_list *found) {
    if (node_has(node, "zli")) {
        start_finding(found, SETUP_WARNING, TOPIC,
                      "its zero-latency interrupt bypasses the sampler");
        add_fix(found, "in the counter's node: /delete-property/ zli;");
    }
    if (has_option(setup, "COUNTER_TIMER_RPI_PICO")) {
        start_finding(found, SETUP_WARNING, TOPIC,
                      "a Raspberry Pi's driver refuses alarms after 71 minutes of uptime");
        add_fix(found, UPDATE_THE_MODULE);
    }
}

static void check_sleep(const sampler_setup *setup, finding_list *found) {
    if (!has_option(setup, "PM") || has_option(setup, "SCFW_REAL_TIME"))
        return;
    start_finding(found, SETUP_WARNING, TOPIC,
                  "with CONFIG_PM it may stand in sleep, and that time is left out of the profile");
    add_fix(found, "%s",
            setup->sampler == SAMPLER_FIRST_MODULE ? UPDATE_THE_MODULE : "CONFIG_SCFW_REAL_TIME=y");
}

void check_counter(const sampler_setup *setup, finding_list *found) {
    const tree_node *node = chosen_node(&setup->tree, "scfw,counter");
    span name = node ? node_name(node) : span_of("chosen as scfw,counter");
    start_finding(found, SETUP_OK, "timer", "the counter %.*s, with a dithered period",
                  (int)name.size, name.at);
    check_width(setup, node, found);
    check_bluetooth(setup, node, found);
    check_sleep(setup, found);
    if (setup->sampler == SAMPLER_FIRST_MODULE)
        check_first_module(setup, node, found);
}
