/* Instruction lengths and control flow for x86 and x86-64. */
#include "arch/decoders.h"

/* What follows each opcode: . nothing, m ModRM, b a byte, w two, z two or four by operand size,
 * v that or eight, B and Z ModRM with b and z, a an address, e ENTER's operands, f a far pointer,
 * g ModRM with an operand only for TEST. p marks a prefix and ! an invalid opcode. */
static const char one_byte_map[] = "mmmmbz..mmmmbz.!"
                                   "mmmmbz..mmmmbz.."
                                   "mmmmbzp.mmmmbzp."
                                   "mmmmbzp.mmmmbzp."
                                   "................"
                                   "................"
                                   "..mmppppzZbB...."
                                   "bbbbbbbbbbbbbbbb"
                                   "BZBBmmmmmmmmmmmm"
                                   "..........f....."
                                   "aaaa....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBw.mmBZe.w..b.."
                                   "mmmmbb..mmmmmmmm"
                                   "bbbbbbbbzzfb...."
                                   "p.pp..gg......mm";
static const char two_byte_map[] = "mmmm!.....!.!m.B"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmm!!!!mmmmmmmm"
                                   "......!.m!B!!!!!"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "BBBBmmm.mm!!mmmm"
                                   "zzzzzzzzzzzzzzzz"
                                   "mmmmmmmmmmmmmmmm"
                                   "...mBm!!...mBmmm"
                                   "mmmmmmmmmmBmmmmm"
                                   "mmBmBBBm........"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm";

enum { LONGEST_INSTRUCTION = 15, TWO_BYTE = 0x100, VECTOR = 0x200 };

typedef struct {
    cursor bytes;
    bool wide, short_operand, long_operand, short_address;
    unsigned opcode;
    unsigned extension; /* ModRM's middle field */
} decoding;

static unsigned next_byte(decoding *state) {
    return (unsigned)cursor_uint(&state->bytes, 1);
}

static char take_vector_opcode(decoding *state, unsigned escape) {
    unsigned first = next_byte(state), map = escape == 0xc5 ? 1 : first & 7;
    cursor_take(&state->bytes, escape == 0x62 ? 2 : escape == 0xc4);
    unsigned opcode = next_byte(state);
    state->opcode = VECTOR;
    if (map == 3 || (map == 1 && two_byte_map[opcode] == 'B'))
        return 'B';
    return map == 1 && opcode == 0x77 ? '.' : 'm';
}

static char take_opcode(decoding *state) {
    unsigned byte = next_byte(state);
    for (; one_byte_map[byte] == 'p' || (state->wide && byte >> 4 == 4); byte = next_byte(state)) {
        state->short_operand |= byte == 0x66;
        state->short_address |= byte == 0x67;
        state->long_operand = (byte & 0xf8) == 0x48;
    }
    state->opcode = byte;
    if ((byte == 0xc4 || byte == 0xc5 || byte == 0x62) && state->bytes.left &&
        (state->wide || *state->bytes.at >= 0xc0))
        return take_vector_opcode(state, byte);
    if (byte != 0x0f)
        return one_byte_map[byte];
    byte = next_byte(state);
    state->opcode = TWO_BYTE | byte;
    if (byte == 0x38 || byte == 0x3a)
        next_byte(state);
    return two_byte_map[byte];
}

static void take_modrm(decoding *state) {
    unsigned modrm = next_byte(state), mode = modrm >> 6, base = modrm & 7;
    bool is_16_bit = state->short_address && !state->wide;
    state->extension = bits(modrm, 5, 3);
    if (mode == 3)
        return;
    if (base == 4 && !is_16_bit)
        base = next_byte(state) & 7;
    if (mode == 2 || (mode == 0 && base == (is_16_bit ? 6 : 5)))
        cursor_take(&state->bytes, is_16_bit ? 2 : 4);
    else
        cursor_take(&state->bytes, mode);
}

static size_t operand_size(const decoding *state, char form) {
    size_t usual = state->short_operand && !state->long_operand ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return state->long_operand ? 8 : usual;
    case 'f':
        return usual + 2;
    case 'a':
        return (state->wide ? 8U : 4U) >> state->short_address;
    case 'g':
        return state->extension > 1 ? 0 : state->opcode & 1 ? usual : 1;
    default:
        return 0;
    }
}

static flow flow_of(const decoding *state) {
    switch (state->opcode) {
    case 0xe8:
        return FLOW_CALL;
    case 0xe9:
    case 0xeb:
        return FLOW_JUMP;
    case 0x9a:
        return FLOW_CALL_INDIRECT;
    case 0xea:
        return FLOW_JUMP_INDIRECT;
    case 0xc2:
    case 0xc3:
    case 0xca:
    case 0xcb:
        return FLOW_RETURN;
    case 0xcf:
    case TWO_BYTE | 0x07:
        return FLOW_TRAP_RETURN;
    case 0xff:
        return state->extension >> 1 == 1   ? FLOW_CALL_INDIRECT
               : state->extension >> 1 == 2 ? FLOW_JUMP_INDIRECT
                                            : FLOW_NEXT;
    default:
        return FLOW_NEXT;
    }
}

void decode_x86(const code_view *code, uint64_t address, instruction *out) {
    decoding state = {.bytes = code_cursor(code, address), .wide = code->wide};
    if (state.bytes.left > LONGEST_INSTRUCTION)
        state.bytes.left = LONGEST_INSTRUCTION;
    size_t available = state.bytes.left;
    char form = take_opcode(&state);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 'g')
        take_modrm(&state);
    size_t size = operand_size(&state, form);
    uint32_t operand = (uint32_t)cursor_uint(&state.bytes, size);
    if (form == '!' || state.bytes.overrun)
        return;
    out->size = (uint8_t)(available - state.bytes.left);
    out->conditional = state.opcode >> 4 == 7 || state.opcode >> 4 == (TWO_BYTE | 0x80) >> 4 ||
                       state.opcode >> 2 == 0xe0 >> 2;
    out->flow = out->conditional ? FLOW_JUMP : flow_of(&state);
    if (size && (out->flow == FLOW_CALL || out->flow == FLOW_JUMP))
        set_branch(out, out->flow, address + out->size, operand, 8 * (unsigned)size);
}
