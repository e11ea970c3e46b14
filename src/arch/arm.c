/* The rules of 32-bit Arm. Its decoders are in thumb.c and a32.c. */
#include "arch/arm.h"

enum {
    MACHINE_ARM = 40,      /* EM_ARM */
    BE8_FLAG = 0x00800000, /* EF_ARM_BE8 */
};

static size_t arm_forms(uint64_t raw, bool is_return, uint64_t forms[ADDRESS_FORM_LIMIT]) {
    (void)is_return;
    forms[0] = without_thumb_bit(&arm_rules, raw);
    return 1;
}

static void decode_arm(const code_view *code, uint64_t address, instruction *out) {
    if (code->thumb)
        decode_thumb(code, address, out);
    else
        decode_a32(code, address, out);
}

const arch arm_rules = {
    .name = "Arm",
    .machine = MACHINE_ARM,
    .has_thumb_bit = true,
    .has_literal_pools = true,
    .has_big_endian_code = true,
    .little_endian_code_flag = BE8_FLAG,
    .has_exception_return = true,
    .has_exception_index = true,
    .records_stack_words_only = true,
    .stack_register = SP,
    .frame_register = FP,
    .link_register = LR,
    .second_link_register = NO_REGISTER,
    .address_forms = arm_forms,
    .decode = decode_arm,
};
