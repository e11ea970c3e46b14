/* For test_unwinder.c, which finds its addresses by the .L labels. As in a compiler's output, the
 * CFI leaves the epilogues out. */
    .syntax unified
    .thumb
    .cfi_sections .debug_frame

    .macro function name
    .globl \name
    .type \name, %function
\name:
    .endm

function _start
    bl work
.Lstart_after_work:
    bl dynamic
.Lstart_after_dynamic:
    bl endless
.Lstart_after_endless:
    b .
    .size _start, . - _start

function thread
    .cfi_startproc
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    bl work
.Lthread_after_work:
    b .
    .cfi_endproc
    .size thread, . - thread

function work
    .cfi_startproc
.Lwork_entry:
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
.Lwork_after_push:
    sub sp, #8
    .cfi_def_cfa_offset 16
    bl other
.Lwork_after_other:
    bl leaf
.Lwork_after_leaf:
    add sp, #8
.Lwork_at_pop:
    pop {r4, pc}
    .cfi_endproc
    .size work, . - work

function leaf
    .cfi_startproc
.Lleaf:
    adds r0, #1
    bx lr
    .cfi_endproc
    .size leaf, . - leaf

function other
    .cfi_startproc
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    bl leaf
.Lother_after_leaf:
    pop {r4, pc}
    .cfi_endproc
    .size other, . - other

/* Takes r0 bytes of stack, as alloca does. */
function dynamic
    .cfi_startproc
    push {r7, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    .cfi_offset r7, -8
    mov r7, sp
    .cfi_def_cfa_register r7
    sub sp, sp, r0
    bl borrower
.Ldynamic_after_borrower:
    mov sp, r7
    pop {r7, pc}
    .cfi_endproc
    .size dynamic, . - dynamic

/* Uses the frame pointer's register for data. */
function borrower
    .cfi_startproc
    push {r7, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    .cfi_offset r7, -8
    movs r7, #0
.Lborrower_body:
    bl leaf
    pop {r7, pc}
    .cfi_endproc
    .size borrower, . - borrower

function handler
    .cfi_startproc
.Lhandler_entry:
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    bl leaf
.Lhandler_after_leaf:
    pop {r4, pc}
    .cfi_endproc
    .size handler, . - handler

/* With neither CFI nor a way out, it has no rule. */
function endless
    push {r3, r4, r5, lr}
1:  bl leaf
.Lendless_after_leaf:
    b 1b
    .size endless, . - endless

/* Has a way out, but no CFI. */
function handwritten
    push {r4, lr}
    bl leaf
.Lhandwritten_after_leaf:
    pop {r4, pc}
    .size handwritten, . - handwritten

function second_handler
    .cfi_startproc
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    bl handwritten
.Lsecond_handler_after_handwritten:
    pop {r4, pc}
    .cfi_endproc
    .size second_handler, . - second_handler
