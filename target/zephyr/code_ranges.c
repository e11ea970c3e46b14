/* Lists all the places where the linker may have put code. */
#include "glue.h"
#include "scfw_relocated.h"

#include <zephyr/linker/linker-defs.h>

/* From zephyr_code_relocate. A memory that got only data has neither symbol. */
#define DECLARE_RELOCATED(memory)                                                                  \
    extern __weak char __##memory##_text_reloc_start[], __##memory##_text_reloc_end[];
#define RELOCATED_RANGE(memory)                                                                    \
    {.start = __##memory##_text_reloc_start, .end = __##memory##_text_reloc_end},

SCFW_FOR_EACH_RELOCATION(DECLARE_RELOCATED)

/* Espressif's chips run the kernel from IRAM. Their boot loader and low-power core do not. */
#if defined(CONFIG_SOC_FAMILY_ESPRESSIF_ESP32) && !defined(CONFIG_MCUBOOT) &&                      \
    !defined(CONFIG_SOC_ESP32C6_LPCORE)
#define HAS_IRAM
extern char _iram_text_start[], _iram_text_end[];
/* The code ends with 16 bytes of padding. Fewer than that follow which are never loaded, and would
 * spoil the checksum. */
enum { IRAM_PADDING = 16 };
#endif

/* `stackcollapse-fw doctor` reads this from the ELF, by its name. */
static scfw_range scfw_code_ranges[] = {
    {.start = __text_region_start, .end = __text_region_end},
#ifdef CONFIG_ARCH_HAS_RAMFUNC_SUPPORT
    {.start = __ramfunc_start, .end = __ramfunc_end},
#endif
#if DT_NODE_HAS_STATUS(DT_CHOSEN(zephyr_itcm), okay)
    {.start = __itcm_start, .end = __itcm_end},
#endif
#ifdef HAS_IRAM
    {.start = _iram_text_start, .end = _iram_text_end - IRAM_PADDING},
#endif
    SCFW_FOR_EACH_RELOCATION(RELOCATED_RANGE)};

void scfw_find_code(scfw_config *config) {
    uint8_t count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(scfw_code_ranges); i++) {
        if (scfw_code_ranges[i].start == scfw_code_ranges[i].end)
            continue;
        scfw_code_ranges[count] = scfw_code_ranges[i];
        count++;
    }
    config->code = scfw_code_ranges;
    config->code_count = count;
}
