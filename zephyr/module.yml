name: scfw
build:
  cmake: target/zephyr
  kconfig: target/zephyr/Kconfig
  settings:
    snippet_root: zephyr
