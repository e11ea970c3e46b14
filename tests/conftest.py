import os

import pytest

pytest.register_assert_rewrite("support")

from support import firmware  # noqa: E402
from support.program import SHARED  # noqa: E402


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        message = "skipped: the real captures in ../shared are absent"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    return SHARED


@pytest.fixture(scope="session")
def zephyr_case(shared, tmp_path_factory):
    """A real capture's folder, and an ELF made from its symbol table."""

    def load(name):
        folder, elf = shared / "data/zephyr" / name, tmp_path_factory.mktemp("case") / "zephyr.elf"
        firmware.call(
            "/usr/bin/python3", shared / "tools/symtab_elf.py", folder / "symtab.tsv", elf
        )
        return folder, elf

    return load


@pytest.fixture(scope="session")
def toy_elf(tmp_path_factory):
    from support import toy

    return toy.build(tmp_path_factory.mktemp("toy"))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
