# `west build -S scfw`: the profiler, on a counter that the board does not otherwise use.
name: scfw
append:
  EXTRA_CONF_FILE: scfw.conf
boards:
  /mps2/an(383|385|386|500)/:
    append:
      EXTRA_DTC_OVERLAY_FILE: mps2.overlay
  /mps2/an521/cpu0/:
    append:
      EXTRA_DTC_OVERLAY_FILE: mps2_an521.overlay
  /.*/nrf528(32|33|40)/:
    append:
      EXTRA_DTC_OVERLAY_FILE: nrf52.overlay
  /.*/nrf5340/cpuapp/:
    append:
      EXTRA_DTC_OVERLAY_FILE: nrf5340.overlay
  /.*/stm32(f4(01|05|07|11|29|46)|l476|g474)x./:
    append:
      EXTRA_DTC_OVERLAY_FILE: stm32.overlay
  /.*/rp2040(/w)?/:
    append:
      EXTRA_DTC_OVERLAY_FILE: rp2040.overlay
  /.*/rp2350[ab]/m33(/w)?/:
    append:
      EXTRA_DTC_OVERLAY_FILE: rp2350.overlay
