/* Which interrupt handlers the Zephyr module's timer cannot interrupt. A lower number is a higher
 * priority, and a handler is sampled only if the timer's number is below its own. */
#include "analysis/doctor/setup.h"

#define TOPIC "timer's priority"

enum {
    HIGHEST_PRIORITY = 0,
    /* Zephyr gives SysTick the highest priority, and the module lowers it by one. */
    LOWERED_SYSTICK_PRIORITY = HIGHEST_PRIORITY + 1,
    /* The module puts AArch64's timer one step of 0x10 above the GIC's default of 0xa0. */
    AARCH64_TIMER_PRIORITY = 0x90,
    /* With more names a line is hard to read. */
    NAMED_HANDLER_LIMIT = 6,
    /* A bound for the time that a damaged file takes. The largest chips have some hundreds. */
    HANDLER_LIMIT = 2048,
    /* An interrupt is <number priority> for the NVIC, and <type number flags priority> for a GIC.
     */
    NVIC_CELLS = 2,
    GIC_CELLS = 4,
};

/* 0 for a controller whose priorities are not known to work in this way. */
static unsigned cells_per_interrupt(const devicetree *tree, const tree_node *node) {
    const tree_node *controller = interrupt_controller_of(tree, node);
    if (node_is_compatible(controller, "-nvic"))
        return NVIC_CELLS;
    return node_is_compatible(controller, "arm,gic") ? GIC_CELLS : 0;
}

typedef struct {
    uint32_t first;   /* of the node's first interrupt */
    uint32_t highest; /* of them all */
} node_priorities;

static bool read_priorities(const devicetree *tree, const tree_node *node, node_priorities *found) {
    unsigned cells = cells_per_interrupt(tree, node);
    if (!cells)
        return false;
    span rest = node_value(node, "interrupts");
    unsigned count = 0;
    uint32_t cell;
    while (take_cell(&rest, &cell)) {
        count++;
        if (count == cells)
            *found = (node_priorities){.first = cell, .highest = cell};
        else if (count % cells == 0)
            found->highest = MIN(found->highest, cell);
    }
    return count >= cells;
}

/* nRF's kernel timer has a driver of its own, which works although the node is disabled. */
static bool has_handler(const sampler_setup *setup, const tree_node *node) {
    if (!node_has(node, "interrupts"))
        return false;
    return node_is_enabled(node) ||
           (has_option(setup, "NRF_RTC_TIMER") && span_is(node_name(node), "rtc1"));
}

typedef struct {
    const tree_node *node; /* the one with its interrupt; NULL for a spare timer */
    uint32_t priority;
} sampling_timer;

typedef struct {
    span names[NAMED_HANDLER_LIMIT];
    size_t count; /* also of those whose names did not fit */
} handler_list;

static void add_handler(handler_list *handlers, span name) {
    if (handlers->count < NAMED_HANDLER_LIMIT)
        handlers->names[handlers->count] = name;
    handlers->count++;
}

static handler_list find_unsampled_handlers(const sampler_setup *setup, sampling_timer timer) {
    handler_list handlers = {0};
    if (has_option(setup, "SCFW_SAMPLES_SYSTICK") && timer.priority >= LOWERED_SYSTICK_PRIORITY)
        add_handler(&handlers, span_of("SysTick"));
    size_t looked_at = 0;
    for (size_t i = 0; i < setup->tree.count && looked_at < HANDLER_LIMIT; i++) {
        const tree_node *node = &setup->tree.at[i];
        if (node == timer.node || !has_handler(setup, node))
            continue;
        looked_at++;
        node_priorities own = {0};
        if (read_priorities(&setup->tree, node, &own) && own.highest <= timer.priority)
            add_handler(&handlers, node_name(node));
    }
    return handlers;
}

static void name_handlers(const handler_list *handlers, finding_list *found) {
    size_t named = MIN(handlers->count, NAMED_HANDLER_LIMIT);
    for (size_t i = 0; i < named; i++)
        add_detail(found, "%s%.*s", i ? ", " : "", (int)handlers->names[i].size,
                   handlers->names[i].at);
    if (handlers->count > named)
        add_detail(found, " and %zu more", handlers->count - named);
}

/* The timer's `interrupts` again, with the highest priority for the first. */
static void suggest_highest_priority(const devicetree *tree, const tree_node *node,
                                     finding_list *found) {
    span name = node_name(node);
    add_fix(found, "in an overlay: &%.*s { interrupts = <", (int)name.size, name.at);
    unsigned priority_place = cells_per_interrupt(tree, node);
    span rest = node_value(node, "interrupts");
    uint32_t cell;
    for (unsigned place = 1; take_cell(&rest, &cell); place++) {
        unsigned shown = place == priority_place ? HIGHEST_PRIORITY : cell;
        add_fix(found, "%s%u", place > 1 ? " " : "", shown);
    }
    add_fix(found, ">; };");
}

static void check_handlers(const sampler_setup *setup, sampling_timer timer, finding_list *found) {
    handler_list handlers = find_unsampled_handlers(setup, timer);
    unsigned priority = timer.priority;
    if (!handlers.count) {
        start_finding(found, SETUP_OK, TOPIC, "%u, above the devicetree's other handlers",
                      priority);
        return;
    }
    /* Some chips give every handler the highest priority. That misleads nobody as long as their
     * time has a frame of its own. */
    bool is_measured = has_option(setup, "SCFW_REAL_TIME");
    bool can_rise = timer.node && priority != HIGHEST_PRIORITY;
    start_finding(found, is_measured && !can_rise ? SETUP_NOTE : SETUP_WARNING, TOPIC,
                  "%u, so it cannot interrupt ", priority);
    name_handlers(&handlers, found);
    add_detail(found, "; such a handler's time %s",
               is_measured ? "shows as [interrupts masked]" : "goes to the code that runs next");
    if (can_rise)
        suggest_highest_priority(&setup->tree, timer.node, found);
    else
        add_fix(found,
                "to see into a handler, give it a priority of %u or more in its node's "
                "`interrupts`",
                priority + 1);
}

static void check_systick(const sampler_setup *setup, finding_list *found) {
    if (!has_option(setup, "CORTEX_M_SYSTICK") || has_option(setup, "SCFW_SAMPLES_SYSTICK"))
        return;
    start_finding(found, SETUP_WARNING, TOPIC,
                  "SysTick has the highest priority too, so timer callbacks are never sampled");
    add_fix(found, "%s",
            setup->sampler == SAMPLER_FIRST_MODULE ? UPDATE_THE_MODULE
                                                   : "CONFIG_SCFW_SAMPLES_SYSTICK=y");
}

static void check_counter_priority(const sampler_setup *setup, finding_list *found) {
    const tree_node *node = chosen_node(&setup->tree, "scfw,counter");
    /* An STM32's counter is a child of the timer that has the interrupt. */
    if (!node_has(node, "interrupts"))
        node = parent_node(&setup->tree, node);
    node_priorities own = {0};
    if (read_priorities(&setup->tree, node, &own))
        check_handlers(setup, (sampling_timer){.node = node, .priority = own.first}, found);
    else
        start_finding(found, SETUP_UNKNOWN, TOPIC, "zephyr.dts states none for scfw,counter");
}

void check_priority(const sampler_setup *setup, finding_list *found) {
    check_systick(setup, found);
    if (has_option(setup, "ZERO_LATENCY_IRQS"))
        start_finding(found, SETUP_NOTE, TOPIC,
                      "zero-latency handlers outrank any timer, and are never sampled");
    bool has_counter = has_option(setup, "SCFW_COUNTER");
    if (has_counter && !setup->tree.count) {
        start_finding(found, SETUP_UNKNOWN, TOPIC,
                      "it and the counter's width are in zephyr.dts, which is not beside this ELF");
        add_fix(found, "give the build directory");
    } else if (has_option(setup, "RISCV")) {
        start_finding(found, SETUP_NOTE, TOPIC,
                      "on RISC-V, other interrupts' handlers are not sampled");
    } else if (has_counter) {
        check_counter_priority(setup, found);
    } else if (setup->tree.count) {
        bool is_aarch64 = has_option(setup, "SCFW_CNTP");
        sampling_timer spare = {.priority = is_aarch64 ? AARCH64_TIMER_PRIORITY : HIGHEST_PRIORITY};
        check_handlers(setup, spare, found);
    }
}
