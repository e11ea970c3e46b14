#include "image/symbol_list.h"

#include "base/lines.h"

/* A list does not say where its last function ends. */
enum { LAST_SYMBOL_REACH = 4096 };

typedef struct {
    uint64_t address, size;
    char type;
    span name;
} list_entry;

static bool take_hex_field(span *line, uint64_t *value) {
    span rest = *line, field = span_take_field(&rest);
    if (field.size < 2 || !span_take_hex(&field, value) || field.size)
        return false;
    *line = rest;
    return true;
}

static bool parse_entry(span line, list_entry *entry) {
    *entry = (list_entry){0};
    if (!take_hex_field(&line, &entry->address))
        return false;
    take_hex_field(&line, &entry->size);
    span type = span_take_field(&line);
    if (type.size != 1)
        return false;
    entry->type = *type.at;
    /* After a tab come kallsyms' module, or the source line of `nm -l`. */
    entry->name = span_trim(line);
    const char *tab = span_find(entry->name, "\t");
    if (!tab && span_ends(entry->name, "]") && !span_find(entry->name, "("))
        tab = span_find(entry->name, " [");
    if (tab)
        entry->name.size = (size_t)(tab - entry->name.at);
    return entry->name.size > 0;
}

static bool add_entry(image *program, const list_entry *entry) {
    if (strchr("aAUNn?-", entry->type))
        return true;
    id name = table_add(&program->names, entry->name.at, entry->name.size);
    if (name == NO_ID)
        return false;
    symbol found = {.name = table_key(&program->names, name),
                    .start = entry->address,
                    .end = entry->address + entry->size,
                    .section_end = UINT64_MAX,
                    .table_order = (id)program->symbols.count,
                    .kind = SYMBOL_DATA};
    if (is_invisible_symbol(found.name))
        return true;
    if (strchr("tTwWi", entry->type)) {
        found.sized = found.end > found.start;
        found.kind = (uint8_t)(found.sized ? SYMBOL_FUNCTION : kind_of_label(found.name));
    }
    found.binding = entry->type == 'T'   ? BINDING_GLOBAL
                    : entry->type == 't' ? BINDING_LOCAL
                                         : BINDING_WEAK;
    return VEC_PUSH(&program->symbols, found);
}

static bool read_entries(image *program, source *in) {
    line_reader lines;
    bool ok = lines_open(&lines, in);
    list_entry entry;
    for (span line; ok && lines_next(&lines, &line);)
        if (!lines.was_cut && parse_entry(line, &entry))
            ok = add_entry(program, &entry);
    ok = ok && !lines.failed;
    lines_close(&lines);
    return ok;
}

/* Some tools print Thumb functions with their bit 0, and a list does not name its machine. */
static void settle_addresses(image *program, size_t functions, size_t odd, uint64_t highest) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        symbol *each = &program->symbols.at[i];
        each->thumb =
            each->kind != SYMBOL_DATA && each->start & 1 && odd >= 3 && odd * 4 > functions * 3;
        each->start -= each->thumb;
        each->end -= each->thumb;
        each->section_end = each->kind == SYMBOL_LINKER_LABEL
                                ? each->start
                                : MIN(highest, UINT64_MAX - LAST_SYMBOL_REACH) + LAST_SYMBOL_REACH;
    }
    program->wide = highest > UINT32_MAX;
}

bool image_read_list(image *program, source *in) {
    program->is_list = true;
    if (!read_entries(program, in))
        return false;
    size_t functions = 0, odd = 0;
    uint64_t highest = 0;
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *each = &program->symbols.at[i];
        functions += each->kind != SYMBOL_DATA;
        odd += each->kind != SYMBOL_DATA && each->start & 1;
        highest = MAX(highest, each->start);
    }
    if (!functions)
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: no functions in this symbol list; give lines of \"ADDRESS [SIZE] "
                         "TYPE NAME\", as from /proc/kallsyms, System.map or nm",
                         in->name);
    if (!highest)
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: every address in this list is zero, because the kernel hides them "
                         "from ordinary users (kptr_restrict); copy /proc/kallsyms as root",
                         in->name);
    settle_addresses(program, functions, odd, highest);
    return image_index(program);
}
