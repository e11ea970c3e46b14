/* The rules of x86 and x86-64, and their decoder. It knows instruction lengths, the flow of control
 * and the setting of a frame pointer. Pushes and pops are left out: they serve to trace a link
 * register, and x86 has none. */
#include "arch/decoders.h"

#include "base/vec.h"

enum { MACHINE_386 = 3 /* EM_386 */, MACHINE_X86_64 = 62 /* EM_X86_64 */ };
enum { ESP = 4, EBP = 5, RBP = 6, RSP = 7 };
enum { LONGEST_INSTRUCTION = 15 };

/* What follows an opcode. "Full" is four bytes, or two after an operand size prefix. */
typedef enum {
    NOTHING = '.',
    MODRM = 'm',
    BYTE = 'b',
    MODRM_AND_BYTE = 'B',
    TWO_BYTES = 'w',
    FULL = 'z',
    MODRM_AND_FULL = 'Z',
    FULL_OR_EIGHT = 'v',  /* mov rax, imm64 */
    ADDRESS = 'a',        /* mov eax, [address] */
    ENTER_OPERANDS = 'e', /* enter imm16, imm8 */
    FAR_POINTER = 'f',    /* call segment:offset */
    MODRM_AND_TEST = 'g', /* test has an immediate; not, neg, mul and div have none */
    PREFIX = 'p',         /* this is no opcode yet */
    INVALID = '!',
} operands;

/* The operands of each opcode, laid out as the opcode maps in Intel's manual. */
// clang-format off
static const char one_byte_map[] =
    /* 0123456789abcdef */
      "mmmmbz..mmmmbz.!"  /* 00 */
      "mmmmbz..mmmmbz.."  /* 10 */
      "mmmmbzp.mmmmbzp."  /* 20 */
      "mmmmbzp.mmmmbzp."  /* 30 */
      "................"  /* 40 */
      "................"  /* 50 */
      "..mmppppzZbB...."  /* 60 */
      "bbbbbbbbbbbbbbbb"  /* 70 */
      "BZBBmmmmmmmmmmmm"  /* 80 */
      "..........f....."  /* 90 */
      "aaaa....bz......"  /* a0 */
      "bbbbbbbbvvvvvvvv"  /* b0 */
      "BBw.mmBZe.w..b.."  /* c0 */
      "mmmmbb..mmmmmmmm"  /* d0 */
      "bbbbbbbbzzfb...."  /* e0 */
      "p.pp..gg......mm"; /* f0 */
static const char two_byte_map[] =
    /* 0123456789abcdef */
      "mmmm!.....!.!m.B"  /* 00 */
      "mmmmmmmmmmmmmmmm"  /* 10 */
      "mmmm!!!!mmmmmmmm"  /* 20 */
      "......!.m!B!!!!!"  /* 30 */
      "mmmmmmmmmmmmmmmm"  /* 40 */
      "mmmmmmmmmmmmmmmm"  /* 50 */
      "mmmmmmmmmmmmmmmm"  /* 60 */
      "BBBBmmm.mm!!mmmm"  /* 70 */
      "zzzzzzzzzzzzzzzz"  /* 80 */
      "mmmmmmmmmmmmmmmm"  /* 90 */
      "...mBm!!...mBmmm"  /* a0 */
      "mmmmmmmmmmBmmmmm"  /* b0 */
      "mmBmBBBm........"  /* c0 */
      "mmmmmmmmmmmmmmmm"  /* d0 */
      "mmmmmmmmmmmmmmmm"  /* e0 */
      "mmmmmmmmmmmmmmmm"; /* f0 */
// clang-format on

/* Bytes that come before an opcode. */
enum {
    OPERAND_SIZE_PREFIX = 0x66,
    ADDRESS_SIZE_PREFIX = 0x67,
    TWO_BYTE_ESCAPE = 0x0f,
    THREE_BYTE_ESCAPE_38 = 0x38, /* after 0f */
    THREE_BYTE_ESCAPE_3A = 0x3a,
    VEX_2 = 0xc5, /* vector prefixes of two, three and four bytes */
    VEX_3 = 0xc4,
    EVEX = 0x62,
};

/* The opcode maps that a vector prefix can name. */
enum { MAP_0F = 1, MAP_0F_3A = 3 };

/* Opcodes. TWO_BYTE marks those after 0f, and VECTOR stands for all after a vector prefix. */
enum {
    TWO_BYTE = 0x100,
    VECTOR = 0x200,
    MOV_TO_RM = 0x89,         /* mov r/m, reg */
    MOV_TO_REG = 0x8b,        /* mov reg, r/m */
    CALL_FAR = 0x9a,          /* call segment:offset */
    RET_AND_POP = 0xc2,       /* ret imm16 */
    RET = 0xc3,               /* ret */
    RET_FAR_AND_POP = 0xca,   /* retf imm16 */
    RET_FAR = 0xcb,           /* retf */
    IRET = 0xcf,              /* iret */
    CALL = 0xe8,              /* call label */
    JMP = 0xe9,               /* jmp label */
    JMP_FAR = 0xea,           /* jmp segment:offset */
    JMP_SHORT = 0xeb,         /* jmp label */
    TEST_BYTE_GROUP = 0xf6,   /* test r/m8, imm8; not, neg, mul, div */
    INDIRECT_GROUP = 0xff,    /* call r/m, jmp r/m; inc, dec, push */
    SYSRET = TWO_BYTE | 0x07, /* sysret */
    VZEROUPPER = 0x77,        /* in MAP_0F: the one vector opcode without ModRM */
};

// clang-format off
static const encoding
    rex           = {.mask = 0x0f0, .value = 0x040},           /* a prefix in 64-bit code */
    rex_w         = {.mask = 0x0f8, .value = 0x048},           /* ... for 64-bit operands */
    jump_if_short = {.mask = 0xff0, .value = 0x070},           /* je label */
    jump_if_near  = {.mask = 0xff0, .value = TWO_BYTE | 0x80}, /* je label */
    loop          = {.mask = 0xffc, .value = 0x0e0};           /* loop, loope, jecxz label */
// clang-format on

/* The ModRM byte is mod[7:6], reg[5:3] and rm[2:0]. */
enum { MOD_NO_OFFSET, MOD_BYTE_OFFSET, MOD_FULL_OFFSET, MOD_REGISTER };
enum { RM_HAS_SIB = 4, RM_ABSOLUTE = 5, RM_ABSOLUTE_16_BIT = 6 };
/* In a group, reg picks the instruction. */
enum { REG_LAST_TEST = 1, REG_CALL = 2, REG_CALL_FAR = 3, REG_JMP = 4, REG_JMP_FAR = 5 };
/* Whole bytes that say "from esp to ebp", after MOV_TO_RM and MOV_TO_REG. */
enum { MODRM_REG_SP_RM_BP = 0xe5, MODRM_REG_BP_RM_SP = 0xec };
/* REX.W alone, so that the registers are not r12 and r13. */
enum { REX_W_ONLY = 0x48 };

/* One instruction, as far as it has been read. */
typedef struct {
    cursor bytes;
    bool wide;
    bool has_operand_prefix, has_address_prefix;
    unsigned last_prefix; /* REX counts only in this place */
    unsigned opcode;
    unsigned modrm;
} decoding;

static unsigned next_byte(decoding *found) {
    if (!found->bytes.left) {
        found->bytes.overrun = true;
        return 0;
    }
    unsigned byte = *found->bytes.at;
    found->bytes.at++;
    found->bytes.left--;
    return byte;
}

static bool is_prefix(const decoding *found, unsigned byte) {
    return one_byte_map[byte] == PREFIX || (found->wide && matches(byte, rex));
}

/* Returns the byte after them. */
static unsigned take_prefixes(decoding *found) {
    unsigned byte = next_byte(found);
    while (is_prefix(found, byte)) {
        if (byte == OPERAND_SIZE_PREFIX)
            found->has_operand_prefix = true;
        if (byte == ADDRESS_SIZE_PREFIX)
            found->has_address_prefix = true;
        found->last_prefix = byte;
        byte = next_byte(found);
    }
    return byte;
}

static bool starts_vector_prefix(const decoding *found, unsigned byte) {
    if (byte != VEX_2 && byte != VEX_3 && byte != EVEX)
        return false;
    if (!found->bytes.left)
        return false;
    /* In 32-bit code these bytes are also lds, les and bound, which take no register operand. */
    return found->wide || bits(*found->bytes.at, 7, 6) == MOD_REGISTER;
}

static operands take_vector_opcode(decoding *found, unsigned prefix) {
    unsigned second = next_byte(found);
    unsigned map = prefix == VEX_2 ? MAP_0F : bits(second, 2, 0);
    if (prefix == VEX_3)
        cursor_take(&found->bytes, 1);
    if (prefix == EVEX)
        cursor_take(&found->bytes, 2);
    unsigned opcode = next_byte(found);
    found->opcode = VECTOR;
    if (map == MAP_0F_3A || (map == MAP_0F && two_byte_map[opcode] == MODRM_AND_BYTE))
        return MODRM_AND_BYTE;
    return map == MAP_0F && opcode == VZEROUPPER ? NOTHING : MODRM;
}

static operands take_opcode(decoding *found) {
    unsigned first = take_prefixes(found);
    if (starts_vector_prefix(found, first))
        return take_vector_opcode(found, first);
    if (first != TWO_BYTE_ESCAPE) {
        found->opcode = first;
        return (operands)one_byte_map[first];
    }
    unsigned second = next_byte(found);
    found->opcode = TWO_BYTE | second;
    if (second == THREE_BYTE_ESCAPE_38 || second == THREE_BYTE_ESCAPE_3A)
        next_byte(found);
    return (operands)two_byte_map[second];
}

static bool has_modrm(operands form) {
    return form == MODRM || form == MODRM_AND_BYTE || form == MODRM_AND_FULL ||
           form == MODRM_AND_TEST;
}

/* Takes the ModRM byte, and the SIB byte and the offset that it may call for. */
static void take_modrm(decoding *found) {
    found->modrm = next_byte(found);
    unsigned mod = bits(found->modrm, 7, 6);
    unsigned base = bits(found->modrm, 2, 0);
    if (mod == MOD_REGISTER)
        return;
    bool is_16_bit = found->has_address_prefix && !found->wide;
    if (base == RM_HAS_SIB && !is_16_bit)
        base = bits(next_byte(found), 2, 0);
    unsigned absolute = is_16_bit ? RM_ABSOLUTE_16_BIT : RM_ABSOLUTE;
    if (mod == MOD_BYTE_OFFSET)
        cursor_take(&found->bytes, 1);
    else if (mod == MOD_FULL_OFFSET || base == absolute)
        cursor_take(&found->bytes, is_16_bit ? 2 : 4);
}

static unsigned reg_field(const decoding *found) {
    return bits(found->modrm, 5, 3);
}

static size_t full_size(const decoding *found) {
    return found->has_operand_prefix && !matches(found->last_prefix, rex_w) ? 2 : 4;
}

static size_t address_size(const decoding *found) {
    size_t usual = found->wide ? 8 : 4;
    return found->has_address_prefix ? usual / 2 : usual;
}

static size_t immediate_size(const decoding *found, operands form) {
    switch (form) {
    case BYTE:
    case MODRM_AND_BYTE:
        return 1;
    case TWO_BYTES:
        return 2;
    case ENTER_OPERANDS:
        return 3;
    case FULL:
    case MODRM_AND_FULL:
        return full_size(found);
    case FULL_OR_EIGHT:
        return matches(found->last_prefix, rex_w) ? 8 : full_size(found);
    case FAR_POINTER:
        return full_size(found) + 2;
    case ADDRESS:
        return address_size(found);
    case MODRM_AND_TEST:
        if (reg_field(found) > REG_LAST_TEST)
            return 0;
        return found->opcode == TEST_BYTE_GROUP ? 1 : full_size(found);
    default:
        return 0;
    }
}

static flow flow_of(const decoding *found) {
    switch (found->opcode) {
    case CALL:
        return FLOW_CALL;
    case JMP:
    case JMP_SHORT:
        return FLOW_JUMP;
    case CALL_FAR:
        return FLOW_CALL_INDIRECT;
    case JMP_FAR:
        return FLOW_JUMP_INDIRECT;
    case RET:
    case RET_AND_POP:
    case RET_FAR:
    case RET_FAR_AND_POP:
        return FLOW_RETURN;
    case IRET:
    case SYSRET:
        return FLOW_TRAP_RETURN;
    case INDIRECT_GROUP:
        if (reg_field(found) == REG_CALL || reg_field(found) == REG_CALL_FAR)
            return FLOW_CALL_INDIRECT;
        if (reg_field(found) == REG_JMP || reg_field(found) == REG_JMP_FAR)
            return FLOW_JUMP_INDIRECT;
        return FLOW_NEXT;
    default:
        return FLOW_NEXT;
    }
}

static bool is_conditional_jump(unsigned opcode) {
    return matches(opcode, jump_if_short) || matches(opcode, jump_if_near) || matches(opcode, loop);
}

/* mov ebp, esp or mov rbp, rsp, in either of its encodings */
static bool sets_frame_pointer(const decoding *found) {
    bool copies_sp = (found->opcode == MOV_TO_RM && found->modrm == MODRM_REG_SP_RM_BP) ||
                     (found->opcode == MOV_TO_REG && found->modrm == MODRM_REG_BP_RM_SP);
    return copies_sp && found->last_prefix == (found->wide ? REX_W_ONLY : 0);
}

static void decode_x86(const code_view *code, uint64_t address, instruction *out) {
    size_t available = MIN(code_left(code, address), LONGEST_INSTRUCTION);
    decoding found = {.bytes = {.at = code->bytes + (address - code->start), .left = available},
                      .wide = code->wide};
    operands form = take_opcode(&found);
    if (has_modrm(form))
        take_modrm(&found);
    size_t size = immediate_size(&found, form);
    cursor immediate = cursor_take(&found.bytes, size);
    if (form == INVALID || found.bytes.overrun)
        return;
    out->size = (uint8_t)(available - found.bytes.left);
    out->conditional = is_conditional_jump(found.opcode);
    out->flow = out->conditional ? FLOW_JUMP : flow_of(&found);
    if (size && (out->flow == FLOW_CALL || out->flow == FLOW_JUMP)) {
        int64_t offset = sign_extend(cursor_uint(&immediate, size), 8 * (unsigned)size);
        set_branch(out, out->flow, address + out->size, offset);
    } else if (sets_frame_pointer(&found)) {
        const arch *rules = code->wide ? &x86_64_rules : &x86_rules;
        set_move(out, rules->frame_register, rules->stack_register, 0);
    }
}

const arch x86_rules = {
    .name = "x86",
    .machine = MACHINE_386,
    .stack_register = ESP,
    .frame_register = EBP,
    .link_register = NO_REGISTER,
    .second_link_register = NO_REGISTER,
    .decode = decode_x86,
};

const arch x86_64_rules = {
    .name = "x86-64",
    .machine = MACHINE_X86_64,
    .stack_register = RSP,
    .frame_register = RBP,
    .link_register = NO_REGISTER,
    .second_link_register = NO_REGISTER,
    .decode = decode_x86,
};
