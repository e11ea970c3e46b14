# Stops the build of a configuration in which the sampler cannot work, and says what to do instead.
if(CONFIG_ARCH_POSIX)
  message(FATAL_ERROR "CONFIG_SCFW cannot sample a native build. Turn it off, set "
    "CONFIG_FRAME_POINTER=y, and use Linux perf:\n"
    "  perf record -o perf.data --call-graph dwarf build/zephyr/zephyr.exe -stop_at=10\n"
    "  perf script -i perf.data > perf.txt\n"
    "  stackcollapse-fw perf.txt -o profile.svg")
elseif(CONFIG_X86)
  message(FATAL_ERROR "CONFIG_SCFW has no port for x86. Turn it off, and use Zephyr's own perf, "
    "which `stackcollapse-fw record` drives as well:\n"
    "  CONFIG_PROFILING=y\n  CONFIG_PROFILING_PERF=y\n  CONFIG_SHELL=y\n"
    "  CONFIG_FRAME_POINTER=y\n  CONFIG_THREAD_STACK_INFO=y\n  CONFIG_SMP=n")
elseif(NOT (CONFIG_CPU_CORTEX_M OR CONFIG_RISCV OR CONFIG_ARM64))
  message(FATAL_ERROR "CONFIG_SCFW has ports for Cortex-M, RISC-V and AArch64, and none for "
    "${CONFIG_SOC}. Zephyr 4.3's CONFIG_PROFILING_PERF has no back end for it either. Turn "
    "CONFIG_SCFW off, or add a port as stackcollapse-fw's docs/porting.md describes.")
endif()

if(NOT CONFIG_MULTITHREADING)
  message(FATAL_ERROR "CONFIG_SCFW needs CONFIG_MULTITHREADING, for the thread that prints. "
    "Without it, add the sampler as stackcollapse-fw's docs/bare-metal.md describes.")
endif()

if(CONFIG_CPU_CORTEX_M AND NOT CONFIG_GEN_SW_ISR_TABLE AND
    NOT (CONFIG_CORTEX_M_SYSTICK AND CONFIG_SCFW_TICK))
  message(FATAL_ERROR "CONFIG_SCFW needs CONFIG_GEN_SW_ISR_TABLE=y. Without it all interrupts are "
    "direct, and bypass the sampler.")
endif()

if(CONFIG_SCFW_SMP AND NOT CONFIG_SCFW_MTIME AND NOT CONFIG_SCFW_CNTP)
  message(FATAL_ERROR "With CONFIG_SMP, CONFIG_SCFW needs a timer on each CPU, which neither "
    "scfw,counter nor the kernel's tick is. Remove scfw,counter, and turn off CONFIG_PM. Then on "
    "AArch64 set CONFIG_SCFW_CNTP=y. RISC-V needs CONFIG_RISCV_MACHINE_TIMER and "
    "CONFIG_TICKLESS_KERNEL, and no CLIC. Or set CONFIG_MP_MAX_NUM_CPUS=1.")
endif()

set(tick_stands_in_sleep FALSE)
if(CONFIG_CORTEX_M_SYSTICK_LPM_TIMER_COUNTER OR CONFIG_CORTEX_M_SYSTICK_LPM_TIMER_HOOKS)
  set(tick_stands_in_sleep TRUE)
endif()
# The size is context_cortex_m.c's IDLE_STACK_FOR_SAMPLES.
if(CONFIG_SCFW_TICK AND tick_stands_in_sleep AND CONFIG_IDLE_STACK_SIZE LESS 1024)
  message(WARNING "CONFIG_SCFW will drop the samples that fall due in sleep, as the idle thread "
    "has too little stack to take them. Set CONFIG_IDLE_STACK_SIZE=1024, or choose a scfw,counter.")
endif()
