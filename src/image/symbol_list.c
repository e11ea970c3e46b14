#include "image/symbol_list.h"

#include "base/lines.h"

/* A list does not say where its last function ends. One page holds most functions, and does not
 * claim addresses that lie far beyond the program. */
enum { LAST_SYMBOL_REACH = 4096 };

/* Some tools print Thumb functions with their bit 0, and a list does not name its machine. Where
 * instructions may start at any byte, at most about half of the functions start at odd addresses;
 * with the bit, nearly all do. The share lies between the two, and the count rules out a tiny list
 * that is odd by chance. */
enum { THUMB_ODD_PERCENT = 75, THUMB_FEWEST_ODD = 3 };

/* nm's letters. Code is text, weak or an indirect function. The others have no place in memory:
 * absolute, undefined, for debugging, or unknown. */
static const char code_types[] = "tTwWi";
static const char placeless_types[] = "aAUNn?-";

/* A line of "ADDRESS [SIZE] TYPE NAME". */
typedef struct {
    uint64_t address, size;
    char type;
    span name;
} list_entry;

static bool take_hex_field(span *line, uint64_t *value) {
    span rest = *line;
    span field = span_take_field(&rest);
    if (field.size < 2) /* One character is a type, even if it is a hex digit. */
        return false;
    if (!span_take_hex(&field, value))
        return false;
    if (field.size)
        return false;
    *line = rest;
    return true;
}

/* After a tab come kallsyms' [module], or the source line of `nm -l`. The tab before a module may
 * have become a space; but brackets in a C++ name, which has parentheses, are its own. */
static span without_remark(span name) {
    const char *remark = span_find(name, "\t");
    if (!remark && span_ends(name, "]") && !span_find(name, "("))
        remark = span_find(name, " [");
    return remark ? span_first(name, (size_t)(remark - name.at)) : name;
}

static bool parse_entry(span line, list_entry *entry) {
    *entry = (list_entry){0};
    if (!take_hex_field(&line, &entry->address))
        return false;
    take_hex_field(&line, &entry->size);
    span type = span_take_field(&line);
    if (type.size != 1)
        return false;
    entry->type = type.at[0];
    entry->name = without_remark(span_trim(line));
    return entry->name.size > 0;
}

static symbol_binding binding_of_type(char type) {
    if (type == 'T')
        return BINDING_GLOBAL;
    return type == 't' ? BINDING_LOCAL : BINDING_WEAK;
}

static bool add_entry(image *program, const list_entry *entry) {
    if (strchr(placeless_types, entry->type))
        return true;
    id name = table_add(&program->names, entry->name.at, entry->name.size);
    if (name == NO_ID)
        return false;
    symbol found = {.name = table_key(&program->names, name),
                    .start = entry->address,
                    .end = entry->address + entry->size,
                    .table_order = (id)program->symbols.count,
                    .kind = SYMBOL_DATA,
                    .binding = (uint8_t)binding_of_type(entry->type)};
    if (is_invisible_symbol(found.name))
        return true;
    if (strchr(code_types, entry->type)) {
        found.sized = found.end > found.start;
        found.known_to_script = found.sized;
        found.kind = (uint8_t)(found.sized ? SYMBOL_FUNCTION : kind_of_label(found.name));
    }
    return VEC_PUSH(&program->symbols, found);
}

static bool add_entries(image *program, line_reader *lines) {
    span line;
    while (lines_next(lines, &line)) {
        list_entry entry;
        if (lines->was_cut || !parse_entry(line, &entry))
            continue;
        if (!add_entry(program, &entry))
            return false;
    }
    return !lines->failed;
}

static bool read_entries(image *program, source *in) {
    line_reader lines;
    bool ok = lines_open(&lines, in);
    if (ok)
        ok = add_entries(program, &lines);
    lines_close(&lines);
    return ok;
}

typedef struct {
    size_t functions;
    size_t odd_functions; /* those at an odd address */
    uint64_t highest_address;
} list_totals;

static bool is_odd_function(const symbol *listed) {
    return listed->kind != SYMBOL_DATA && listed->start % 2 == 1;
}

static list_totals totals_of(const image *program) {
    list_totals totals = {0};
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *listed = &program->symbols.at[i];
        if (listed->kind != SYMBOL_DATA)
            totals.functions++;
        if (is_odd_function(listed))
            totals.odd_functions++;
        totals.highest_address = MAX(totals.highest_address, listed->start);
    }
    return totals;
}

static bool has_thumb_bits(const list_totals *totals) {
    return totals->odd_functions >= THUMB_FEWEST_ODD &&
           100 * totals->odd_functions > THUMB_ODD_PERCENT * totals->functions;
}

static void remove_thumb_bits(image *program) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        symbol *listed = &program->symbols.at[i];
        if (!is_odd_function(listed))
            continue;
        listed->thumb = true;
        listed->start--;
        listed->end--;
    }
}

/* A list has no sections. A linker's label names nothing, as it may be the end of the code. */
static void set_section_ends(image *program, uint64_t highest_address) {
    uint64_t end = MIN(highest_address, UINT64_MAX - LAST_SYMBOL_REACH) + LAST_SYMBOL_REACH;
    for (size_t i = 0; i < program->symbols.count; i++) {
        symbol *listed = &program->symbols.at[i];
        listed->section_end = listed->kind == SYMBOL_LINKER_LABEL ? listed->start : end;
    }
}

bool image_read_list(image *program, source *in) {
    program->is_list = true;
    if (!read_entries(program, in))
        return false;
    list_totals totals = totals_of(program);
    if (!totals.functions)
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: no functions in this symbol list; give lines of \"ADDRESS [SIZE] "
                         "TYPE NAME\", as from /proc/kallsyms, System.map or nm (a linker's map "
                         "file is not supported, and an ELF goes without --kallsyms)",
                         in->name);
    if (!totals.highest_address)
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: every address in this list is zero, because the kernel hides them "
                         "from ordinary users (kptr_restrict); copy /proc/kallsyms as root",
                         in->name);
    program->wide = totals.highest_address > UINT32_MAX;
    if (has_thumb_bits(&totals))
        remove_thumb_bits(program);
    set_section_ends(program, totals.highest_address);
    return image_index(program);
}
