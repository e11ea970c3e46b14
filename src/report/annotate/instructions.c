/* A function's samples by instruction: beside its disassembly, or else by address alone. */
#include "report/annotate/tables.h"

#include "image/debug_info.h"
#include "image/names.h"

#include <inttypes.h>

enum {
    /* Shown before and after a sampled instruction: about the code of two or three lines. */
    CONTEXT_INSTRUCTIONS = 8,
    /* The column of source lines starts after this, which most instructions fit in. */
    INSTRUCTION_WIDTH = 44,
};

/* The sampled instructions of one symbol, ascending. */
typedef struct {
    const counted_instruction *at;
    size_t count;
} symbol_rows;

typedef struct {
    const report *job;
    image *program;
    listing listed;
    code_samples *samples;        /* one for each listed instruction */
    text position, last_position; /* the column of source lines, in this row and the one above */
    text name;
} instruction_table;

static void put_heading(const report *job, symbol_rows rows) {
    const function *owner = function_at(job->model, rows.at->key.function);
    text_char(job->out, '\n');
    put_count_headings(job->out);
    text_format(job->out, "%8s  ", "address");
    text_put_printable(job->out, string_at(job->model, owner->symbol));
    text_put(job->out, " in ");
    text_put_printable(job->out, string_at(job->model, owner->image));
    text_char(job->out, '\n');
}

static void put_addresses(const report *job, symbol_rows rows) {
    for (size_t i = 0; i < rows.count; i++) {
        instruction_key key = rows.at[i].key;
        uint64_t address = key.is_end_of_call ? key.address + 1 : key.address;
        put_counts(job, &rows.at[i].samples);
        text_format(job->out, "%8" PRIx64 "  +0x%" PRIx64 "%s\n", address, address - key.start,
                    key.is_end_of_call ? ", which a call returns to" : "");
    }
}

/* "main.c:14 > clamp (util.h:20)" */
static bool describe_position(instruction_table *code, uint64_t address) {
    source_position positions[INLINE_DEPTH_LIMIT];
    size_t count;
    if (!image_source_positions(code->program, address - code->program->offset, positions, &count))
        return false;
    code->position.count = 0;
    for (size_t i = count; i > 0; i--) {
        const source_position *at = &positions[i - 1];
        bool is_inlined = i < count && at->function;
        if (is_inlined) {
            if (!readable_name(at->function, &code->name))
                return false;
            text_format(&code->position, " > %s", text_string(&code->name));
        }
        if (at->file && at->line)
            text_format(&code->position, is_inlined ? " (%s:%" PRIu32 ")" : "%s:%" PRIu32,
                        base_name(at->file), at->line);
    }
    return !code->position.failed;
}

static bool has_samples(const code_samples *samples) {
    return samples->self.count || samples->calls.count;
}

/* The line is repeated only where there are samples. */
static bool put_instruction(instruction_table *code, size_t index) {
    text *out = code->job->out;
    const listed_instruction *shown = &code->listed.instructions.at[index];
    if (!describe_position(code, shown->address))
        return false;
    put_counts(code->job, &code->samples[index]);
    text_format(out, "%8" PRIx64 "  ", shown->address);
    size_t columns = put_without_tabs(out, shown->words);
    bool is_new = strcmp(text_string(&code->position), text_string(&code->last_position)) != 0;
    if (code->position.count && (is_new || has_samples(&code->samples[index]))) {
        text_format(out, "%*s  ; ", (int)(INSTRUCTION_WIDTH - MIN(columns, INSTRUCTION_WIDTH)), "");
        text_put_printable(out, text_string(&code->position));
    }
    text_char(out, '\n');
    code->last_position.count = 0;
    text_put(&code->last_position, text_string(&code->position));
    return !code->last_position.failed;
}

static bool is_near_samples(const instruction_table *code, size_t index) {
    size_t first = index - MIN(index, CONTEXT_INSTRUCTIONS);
    size_t end = MIN(index + CONTEXT_INSTRUCTIONS + 1, code->listed.instructions.count);
    for (size_t i = first; i < end; i++)
        if (has_samples(&code->samples[i]))
            return true;
    return false;
}

/* Each address belongs to the last instruction that starts at or before it. */
static void spread_samples(instruction_table *code, symbol_rows rows) {
    const listing *listed = &code->listed;
    size_t index = 0;
    for (size_t i = 0; i < rows.count; i++) {
        while (index + 1 < listed->instructions.count &&
               listed->instructions.at[index + 1].address <= rows.at[i].key.address)
            index++;
        sum_add(&code->samples[index].self, rows.at[i].samples.self);
        sum_add(&code->samples[index].calls, rows.at[i].samples.calls);
    }
}

static bool put_listing(instruction_table *code, symbol_rows rows) {
    code->samples = calloc(code->listed.instructions.count, sizeof *code->samples);
    if (!code->samples)
        return false;
    spread_samples(code, rows);
    bool is_skipping = false;
    for (size_t i = 0; i < code->listed.instructions.count; i++) {
        bool was_skipping = is_skipping;
        is_skipping = !is_near_samples(code, i);
        if (is_skipping && !was_skipping) {
            put_ellipsis(code->job);
            code->last_position.count = 0;
        }
        if (!is_skipping && !put_instruction(code, i))
            return false;
    }
    return true;
}

/* A listing that was cut off, or that has lost step with the code, would put samples beside the
 * wrong instruction. */
static bool lists_all_rows(const listing *listed, symbol_rows rows) {
    enum { LONGEST_INSTRUCTION = 15 }; /* x86's */
    size_t index = 0;
    for (size_t i = 0; i < rows.count; i++) {
        instruction_key key = rows.at[i].key;
        uint64_t slack = key.is_end_of_call ? LONGEST_INSTRUCTION - 1 : 0;
        while (index < listed->instructions.count &&
               listed->instructions.at[index].address + slack < key.address)
            index++;
        if (index == listed->instructions.count)
            return false;
        if (listed->instructions.at[index].address > key.address)
            return false;
    }
    return true;
}

static bool put_symbol_with(instruction_table *code, symbol_rows rows) {
    const report *job = code->job;
    if (code->program) {
        const symbol *entry =
            image_symbol_at(code->program, rows.at->key.start - code->program->offset);
        if (!disassemble_function(job->disassembly, code->program, entry, &code->listed))
            return false;
    }
    put_heading(job, rows);
    bool is_listed = code->listed.instructions.count > 0;
    if (is_listed && lists_all_rows(&code->listed, rows))
        return put_listing(code, rows);
    if (is_listed)
        diag_warn(job->log,
                  "the disassembly of %s lacks a sampled instruction, so only addresses are "
                  "shown; give the toolchain's own objdump with --objdump",
                  string_at(job->model, function_at(job->model, rows.at->key.function)->name));
    put_addresses(job, rows);
    return true;
}

static bool put_symbol(const report *job, const annotation *counted, symbol_rows rows) {
    instruction_table code = {.job = job,
                              .program = image_of_function(counted, rows.at->key.function)};
    bool ok = put_symbol_with(&code, rows);
    listing_free(&code.listed);
    free(code.samples);
    free(code.position.at);
    free(code.last_position.at);
    free(code.name.at);
    return ok;
}

static bool is_same_symbol(instruction_key a, instruction_key b) {
    return a.start == b.start && a.function == b.function;
}

static int by_address(const void *left, const void *right) {
    instruction_key a = ((const counted_instruction *)left)->key;
    instruction_key b = ((const counted_instruction *)right)->key;
    if (a.start != b.start)
        return ORDER(a.start, b.start);
    if (a.function != b.function)
        return ORDER(a.function, b.function);
    return ORDER(a.address, b.address);
}

static bool put_symbols(const report *job, const annotation *counted, symbol_rows all) {
    size_t first = 0;
    for (size_t end = 1; end <= all.count; end++) {
        if (end < all.count && is_same_symbol(all.at[end].key, all.at[first].key))
            continue;
        if (!put_symbol(job, counted, (symbol_rows){.at = all.at + first, .count = end - first}))
            return false;
        first = end;
    }
    return true;
}

bool put_instruction_tables(const report *job, const annotation *counted,
                            const annotated_function *shown) {
    size_t count = table_count(&shown->instructions);
    counted_instruction *sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return false;
    for (id i = 0; i < count; i++)
        sorted[i] = *(const counted_instruction *)table_value(&shown->instructions, i);
    qsort(sorted, count, sizeof *sorted, by_address);
    bool ok = put_symbols(job, counted, (symbol_rows){.at = sorted, .count = count});
    free(sorted);
    return ok;
}
