#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing from the given groups.
set -euo pipefail

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make cmake libelf-dev libdw-dev libcbor-dev zlib1g-dev libiberty-dev ;;
    test) echo git pkg-config libcmocka-dev python3-pytest clang lld llvm libclang-rt-dev \
        binutils-x86-64-linux-gnu qemu-system-misc qemu-system-arm gcc-aarch64-linux-gnu \
        gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf gcc-arm-none-eabi \
        libnewlib-arm-none-eabi ;;
    lint) echo clang-format clang-tidy shellcheck flake8 black ;;
    *) echo "usage: $0 [build] [test] [lint]" >&2 && exit 2 ;;
    esac
}

if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu: assuming that the equivalents of these are installed:" >&2
    for group in "$@"; do packages_of "$group" >&2; done
    exit 0
fi

missing=()
for group in "$@"; do
    packages=$(packages_of "$group")
    for package in $packages; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists are stale; going on." >&2
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
