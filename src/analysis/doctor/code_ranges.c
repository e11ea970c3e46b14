/* Whether all functions lie in the ranges that the sampler takes for code. It keeps no return
 * address outside them, so a stack ends there. */
#include "analysis/doctor/setup.h"

#include "base/cursor.h"

#include <stdio.h>

#define TOPIC "code ranges"

enum {
    /* More than any firmware has regions of memory. */
    RANGE_LIMIT = 32,
    /* An scfw_config has at least the pointers code, stacks, write and describe, two more in
     * build_id, and three words of small fields. */
    CONFIG_POINTERS = 6,
    CONFIG_OTHER_BYTES = 12,
    /* The same within an scfw_freertos_config, with room for that to grow. */
    LARGEST_CONFIG = 256,
};

typedef struct {
    uint64_t start, end;
} code_range;

typedef struct {
    code_range at[RANGE_LIMIT];
    size_t count;
} code_ranges;

static void add_range(code_ranges *ranges, uint64_t start, uint64_t end) {
    if (ranges->count == RANGE_LIMIT)
        return;
    ranges->at[ranges->count] = (code_range){.start = start, .end = end};
    ranges->count++;
}

static bool covers(const code_ranges *ranges, uint64_t address) {
    for (size_t i = 0; i < ranges->count; i++)
        if (ranges->at[i].start <= address && address < ranges->at[i].end)
            return true;
    return false;
}

/* The range from the symbol `prefix`_start to `prefix`_end, if there are both. */
static void add_region(const sampler_setup *setup, const char *prefix, code_ranges *ranges) {
    char name[sizeof "__text_region_start"]; /* the longest */
    snprintf(name, sizeof name, "%s_start", prefix);
    const linked_symbol *start = find_linked_symbol(&setup->symbols, name);
    snprintf(name, sizeof name, "%s_end", prefix);
    const linked_symbol *end = find_linked_symbol(&setup->symbols, name);
    if (start && end)
        add_range(ranges, start->value, end->value);
}

/* The initial contents of memory from there on; empty if the file has none. */
static cursor memory_at(const image *program, uint64_t address) {
    section *part = image_section_at(program, address);
    const uint8_t *bytes = part ? image_section_bytes(program, part) : NULL;
    if (!bytes)
        return (cursor){0};
    return (cursor){.at = bytes + (address - part->start),
                    .left = (size_t)(part->end - address),
                    .big_endian = program->big_endian};
}

static size_t pointer_size(const image *program) {
    return program->wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

static uint64_t take_pointer(const image *program, cursor *bytes) {
    return cursor_uint(bytes, pointer_size(program));
}

static bool is_null_or_function(const image *program, uint64_t pointer) {
    uint64_t address = without_thumb_bit(program->rules, pointer);
    const symbol *function = image_symbol_at(program, address);
    return pointer == 0 || (function && function->start == address);
}

static bool is_code(const image *program, uint64_t address) {
    const section *part = image_section_at(program, address);
    return part && part->executable;
}

/* Reads `count` scfw_ranges. False unless they are in order, and one holds code. */
static bool read_ranges(const sampler_setup *setup, uint64_t address, uint64_t count,
                        code_ranges *ranges) {
    const image *program = setup->program;
    cursor bytes = memory_at(program, address);
    bool has_code = false;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t start = take_pointer(program, &bytes);
        uint64_t end = take_pointer(program, &bytes);
        if (bytes.overrun || start > end)
            return false;
        if (start < end && (is_code(program, start) || is_code(program, end - 1)))
            has_code = true;
        add_range(ranges, start, end);
    }
    return has_code;
}

/* The user names an scfw_config, so it is known by its shape. The fields that are read here have
 * been the same in every release. */
static bool read_config(const sampler_setup *setup, const linked_symbol *variable,
                        code_ranges *ranges) {
    const image *program = setup->program;
    size_t smallest = CONFIG_POINTERS * pointer_size(program) + CONFIG_OTHER_BYTES;
    if (variable->size < smallest || variable->size > LARGEST_CONFIG)
        return false;
    cursor bytes = memory_at(program, variable->value);
    uint64_t code = take_pointer(program, &bytes);
    uint64_t stacks = take_pointer(program, &bytes);
    cursor counts = cursor_take(&bytes, pointer_size(program));
    uint64_t code_count = cursor_uint(&counts, sizeof(uint8_t));
    uint64_t stack_count = cursor_uint(&counts, sizeof(uint8_t));
    uint64_t write = take_pointer(program, &bytes);
    uint64_t describe = take_pointer(program, &bytes);
    if (bytes.overrun || code_count > RANGE_LIMIT || stack_count > RANGE_LIMIT)
        return false;
    if (stacks && !image_section_at(program, stacks))
        return false;
    if (!is_null_or_function(program, write) || !is_null_or_function(program, describe))
        return false;
    return read_ranges(setup, code, code_count, ranges);
}

static void add_configured_ranges(const sampler_setup *setup, code_ranges *ranges) {
    for (size_t i = 0; i < setup->symbols.count; i++) {
        const linked_symbol *variable = &setup->symbols.at[i];
        code_ranges extended = *ranges;
        if (variable->kind == LINKED_VARIABLE && read_config(setup, variable, &extended))
            *ranges = extended;
    }
}

static void add_zephyr_ranges(const sampler_setup *setup, code_ranges *ranges) {
    const linked_symbol *listed = find_linked_symbol(&setup->symbols, "scfw_code_ranges");
    if (listed) {
        uint64_t count = MIN(listed->size / (2 * pointer_size(setup->program)), RANGE_LIMIT);
        if (!read_ranges(setup, listed->value, count, ranges))
            ranges->count = 0;
        return;
    }
    add_region(setup, "__text_region", ranges);
    if (!ranges->count || setup->sampler == SAMPLER_ZEPHYR_PERF)
        return;
    add_region(setup, "__ramfunc", ranges);
    add_region(setup, "__itcm", ranges);
}

/* These run before any sampler, or with interrupts locked. */
static bool is_start_up_section(const char *name) {
    static const char *const names[] = {"rom_start", "reset", "exceptions", "vector",
                                        ".boot2",    ".init", ".fini"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Functions outside the ranges. */
typedef struct {
    size_t count;
    const linked_symbol *largest;
} outside_functions;

static outside_functions find_outside(const sampler_setup *setup, const code_ranges *ranges) {
    outside_functions outside = {0};
    for (size_t i = 0; i < setup->symbols.count; i++) {
        const linked_symbol *function = &setup->symbols.at[i];
        if (function->kind != LINKED_FUNCTION || !function->size || !function->section_name)
            continue;
        if (covers(ranges, function->value) || is_start_up_section(function->section_name))
            continue;
        outside.count++;
        if (!outside.largest || function->size > outside.largest->size)
            outside.largest = function;
    }
    return outside;
}

static void suggest_range(const sampler_setup *setup, const linked_symbol *function,
                          finding_list *found) {
    if (setup->sampler == SAMPLER_PORTABLE)
        add_fix(found, "add the bounds of %s to scfw_config.code, and raise code_count",
                function->section_name);
    else if (setup->sampler == SAMPLER_FIRST_MODULE)
        add_fix(found, UPDATE_THE_MODULE);
    else if (setup->sampler == SAMPLER_ZEPHYR_PERF)
        add_fix(found, "add this project as a module and set CONFIG_SCFW=y, or leave that code in "
                       "the text region");
    else if (has_option(setup, "CODE_DATA_RELOCATION") && !has_option(setup, "SCFW_RELOCATED_CODE"))
        add_fix(found, "CONFIG_SCFW_RELOCATED_CODE=y");
    else
        add_fix(found, "move that code with __ramfunc or zephyr_code_relocate instead");
}

void check_code_ranges(const sampler_setup *setup, finding_list *found) {
    code_ranges ranges = {0};
    if (setup->sampler == SAMPLER_PORTABLE)
        add_configured_ranges(setup, &ranges);
    else
        add_zephyr_ranges(setup, &ranges);
    if (!ranges.count) {
        start_finding(
            found, SETUP_UNKNOWN, TOPIC,
            "this file does not state them; they should cover every function, in RAM too");
        return;
    }
    outside_functions outside = find_outside(setup, &ranges);
    if (!outside.largest) {
        start_finding(found, SETUP_OK, TOPIC, "they cover every function");
        return;
    }
    start_finding(found, SETUP_WARNING, TOPIC,
                  "they leave out %zu function%s, such as %s in section %s; stacks are cut there",
                  outside.count, plural(outside.count), outside.largest->name,
                  outside.largest->section_name);
    suggest_range(setup, outside.largest, found);
}
