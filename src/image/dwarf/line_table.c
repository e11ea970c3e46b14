/* Runs a unit's line program. libdw sorts all rows by address, which mixes the rows of discarded
 * functions into live code wherever flash starts at 0. Here they stay in their sequences. */
#include "image/dwarf/dwarf_private.h"

#include <dwarf.h>

typedef struct {
    image *program;
    range_list *ranges;
    cursor code;
    const uint8_t *operand_counts;
    unsigned instruction_size, line_range, opcode_base;
    int64_t line_base;
    uint64_t address;
    line_row row;
    size_t sequence_start; /* in `ranges` */
} line_machine;

static bool read_header(line_machine *machine, cursor bytes) {
    uint64_t size = cursor_uint(&bytes, 4);
    size_t offset_size = size == UINT32_MAX ? 8 : 4;
    machine->code = cursor_take(&bytes, offset_size == 8 ? cursor_uint(&bytes, 8) : size);
    uint64_t version = cursor_uint(&machine->code, 2);
    cursor_take(&machine->code, version >= 5 ? 2 : 0);
    cursor header = cursor_take(&machine->code, cursor_uint(&machine->code, offset_size));
    machine->instruction_size = (unsigned)cursor_uint(&header, 1);
    cursor_take(&header, version >= 4 ? 2 : 1);
    machine->line_base = sign_extend(cursor_uint(&header, 1), 8);
    machine->line_range = (unsigned)cursor_uint(&header, 1);
    machine->opcode_base = (unsigned)cursor_uint(&header, 1);
    machine->operand_counts = cursor_take(&header, machine->opcode_base - 1U).at;
    return !header.overrun && machine->line_range && version >= 2 && version <= 5;
}

static void close_last_row(line_machine *machine) {
    if (machine->ranges->count > machine->sequence_start)
        machine->ranges->at[machine->ranges->count - 1].end = machine->address;
}

static bool add_row(line_machine *machine) {
    debug_info *debug = machine->program->debug;
    close_last_row(machine);
    return VEC_PUSH(machine->ranges,
                    ((range){machine->address, machine->address, (id)debug->rows.count})) &&
           VEC_PUSH(&debug->rows, machine->row);
}

static void end_sequence(line_machine *machine) {
    range_list *ranges = machine->ranges;
    close_last_row(machine);
    if (ranges->count > machine->sequence_start &&
        !is_live_code(machine->program, ranges->at[machine->sequence_start].start,
                      machine->address))
        ranges->count = machine->sequence_start;
    machine->sequence_start = ranges->count;
    machine->address = 0;
    machine->row.file = machine->row.line = 1;
}

static void run_extended(line_machine *machine) {
    cursor operands = cursor_take(&machine->code, cursor_varint(&machine->code));
    uint64_t opcode = cursor_uint(&operands, 1);
    if (opcode == DW_LNE_end_sequence)
        end_sequence(machine);
    else if (opcode == DW_LNE_set_address)
        machine->address = cursor_uint(&operands, MIN(operands.left, 8));
}

static int64_t take_signed_varint(cursor *code) {
    size_t before = code->left;
    uint64_t value = cursor_varint(code);
    return before == code->left ? 0
                                : sign_extend(value, (unsigned)MIN(7 * (before - code->left), 64));
}

static bool run_opcode(line_machine *machine, unsigned opcode) {
    cursor *code = &machine->code;
    if (opcode >= machine->opcode_base) {
        opcode -= machine->opcode_base;
        machine->address += (uint64_t)(opcode / machine->line_range) * machine->instruction_size;
        machine->row.line += (uint32_t)(machine->line_base + opcode % machine->line_range);
        return add_row(machine);
    }
    switch (opcode) {
    case 0:
        run_extended(machine);
        break;
    case DW_LNS_copy:
        return add_row(machine);
    case DW_LNS_advance_pc:
        machine->address += cursor_varint(code) * machine->instruction_size;
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)take_signed_varint(code);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)cursor_varint(code);
        break;
    case DW_LNS_const_add_pc:
        machine->address += (uint64_t)((255 - machine->opcode_base) / machine->line_range) *
                            machine->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->address += cursor_uint(code, 2);
        break;
    default:
        for (unsigned i = 0; i < machine->operand_counts[opcode - 1]; i++)
            cursor_varint(code);
    }
    return true;
}

bool read_line_table(image *program, id unit, range_list *ranges) {
    line_machine machine = {
        .program = program, .ranges = ranges, .row = {unit, 1, 1}, .sequence_start = ranges->count};
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(&program->debug->units.at[unit], DW_AT_stmt_list, &attribute),
                        &offset) != 0)
        return true;
    cursor bytes = debug_section(program, ".debug_line");
    cursor_take(&bytes, offset);
    if (!read_header(&machine, bytes))
        return true;
    while (machine.code.left)
        if (!run_opcode(&machine, (unsigned)cursor_uint(&machine.code, 1)))
            return false;
    ranges->count = machine.sequence_start;
    return true;
}
