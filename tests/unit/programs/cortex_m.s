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

/* Inline assembly takes 8 bytes, of which the CFI knows nothing. The loop has no way out. */
function careless
    .cfi_startproc
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    sub sp, #8
.Lcareless_loop:
    b .Lcareless_loop
    .cfi_endproc
    .size careless, . - careless

/* The same with an amount that the code does not show. */
function reckless
    .cfi_startproc
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
1:  push {r0}
.Lreckless_loop:
    subs r0, #1
    bne 1b
    b .
    .cfi_endproc
    .size reckless, . - reckless

function reckless_leaf
    .cfi_startproc
1:  push {r0}
.Lreckless_leaf_loop:
    subs r0, #1
    bne 1b
    b .
    .cfi_endproc
    .size reckless_leaf, . - reckless_leaf

/* Has a frame of unknown size, and no CFI. */
function shapeless
    sub sp, sp, r0
.Lshapeless_loop:
    b .
    .size shapeless, . - shapeless

/* lld's veneer for Thumb-1. */
function veneer
    push {r0, r1}
.Lveneer_after_push:
    ldr r0, =leaf
    str r0, [sp, #4]
    pop {r0, pc}
    .ltorg
    .size veneer, . - veneer

/* Keeps its return address in r4 during a call, as outlined code does. */
function hider
    .cfi_startproc
    mov r4, lr
    bl leaf
.Lhider_after_leaf:
    mov lr, r4
    bx lr
    .cfi_endproc
    .size hider, . - hider

function third_handler
    .cfi_startproc
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    blx r0
.Lthird_handler_after_pointer:
    bl careless
.Lthird_handler_after_careless:
    bl veneer
.Lthird_handler_after_veneer:
    bl hider
.Lthird_handler_after_hider:
    pop {r4, pc}
    .cfi_endproc
    .size third_handler, . - third_handler
