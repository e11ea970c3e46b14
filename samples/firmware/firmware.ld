/* The build defines flash_origin and ram_origin. 16 KiB of RAM is all that some boards have. */
ENTRY(reset)
SECTIONS
{
  . = flash_origin;
  .text : { code_start = .; KEEP(*(.vectors)) *(.text .text.*) . = ALIGN(8); code_end = .; }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro*) }
  .ARM.exidx : { *(.ARM.exidx*) }
  .note.gnu.build-id : { build_id_note = .; KEEP(*(.note.gnu.build-id)) build_id_end = .; }
  data_image = ALIGN(16);

  . = ram_origin;
  .data : AT(data_image) { data_start = .; *(.data .data.* .sdata .sdata.*) data_end = .; }
  .bss (NOLOAD) : { *(.sbss .sbss.* .bss .bss.* COMMON) . = ALIGN(16); bss_end = .; }
  .stack (NOLOAD) : { stack_start = .; . += 3K; stack_end = .; }
  end = .;
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .comment) }
}
