/* For test_unwinder.c, which finds its addresses by the .L labels. The CFI leaves the epilogues
 * out. */
    .option norelax
    .cfi_sections .debug_frame

    .macro function name
    .globl \name
    .type \name, @function
\name:
    .endm

function _start
    jal work
.Lstart_after_work:
    jal compact
.Lstart_after_compact:
    jal roomy
.Lstart_after_roomy:
    jalr a5
.Lstart_after_pointer:
    j .
    .size _start, . - _start

/* Keeps a frame pointer. */
function work
    .cfi_startproc
    addi sp, sp, -16
    .cfi_def_cfa_offset 16
.Lwork_before_saving:
    sw ra, 12(sp)
    sw s0, 8(sp)
    .cfi_offset ra, -4
    .cfi_offset s0, -8
    addi s0, sp, 16
    .cfi_def_cfa s0, 0
    jal other
.Lwork_after_other:
    jal leaf
.Lwork_after_leaf:
    lw ra, 12(sp)
    lw s0, 8(sp)
.Lwork_after_loading:
    addi sp, sp, 16
.Lwork_at_return:
    ret
    .cfi_endproc
    .size work, . - work

function leaf
    .cfi_startproc
.Lleaf:
    addi a0, a0, 1
    ret
    .cfi_endproc
    .size leaf, . - leaf

function other
    .cfi_startproc
    addi sp, sp, -16
    .cfi_def_cfa_offset 16
    sw ra, 12(sp)
    .cfi_offset ra, -4
    jal leaf
.Lother_after_leaf:
    lw ra, 12(sp)
    addi sp, sp, 16
    ret
    .cfi_endproc
    .size other, . - other

/* As -msave-restore compiles it. */
function compact
    .cfi_startproc
    jal t0, save
    .cfi_def_cfa_offset 16
    .cfi_offset ra, -4
.Lcompact_after_save:
    jal leaf
.Lcompact_after_leaf:
    j .
    .cfi_endproc
    .size compact, . - compact

function save
    addi sp, sp, -16
.Lsave_before_storing:
    sw ra, 12(sp)
    jr t0
    .size save, . - save

function roomy
    .cfi_startproc
    jal t0, save_and_trim
    .cfi_def_cfa_offset 32
    .cfi_offset ra, -4
.Lroomy_after_save:
    j .
    .cfi_endproc
    .size roomy, . - roomy

/* Takes 64 bytes and gives 32 back through a register, so its way out shows no frame size. */
function save_and_trim
    addi sp, sp, -64
    li t1, -32
.Ltrim_before_storing:
    sw ra, 60(sp)
    sub sp, sp, t1
    jr t0
    .size save_and_trim, . - save_and_trim

function trap
    addi sp, sp, -16
    sw ra, 12(sp)
    jal leaf
.Ltrap_after_leaf:
    jalr a5
.Ltrap_after_pointer:
    lw ra, 12(sp)
    addi sp, sp, 16
    mret
    .size trap, . - trap

/* Ends in a tail call, to a function that branches. */
function forwarder
    .cfi_startproc
    addi sp, sp, -16
    .cfi_def_cfa_offset 16
    sw ra, 12(sp)
    .cfi_offset ra, -4
    jal t0, outlined
.Lforwarder_after_outlined:
    lw ra, 12(sp)
    addi sp, sp, 16
.Lforwarder_at_jump:
    j chooser
    .cfi_endproc
    .size forwarder, . - forwarder

function chooser
    beqz a0, 1f
    addi a0, a0, 1
1:  ret
    .size chooser, . - chooser

/* A part of a body, with the CFI of a function that returns by ra. */
function outlined
    .cfi_startproc
.Loutlined:
    addi a0, a0, 1
    jr t0
    .cfi_endproc
    .size outlined, . - outlined
