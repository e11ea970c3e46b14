from support.firmware import BOARDS, boot, build_sample
from support.program import run


def test_check_catches_firmware_that_was_slowed_down(tmp_path):
    def capture(name, flags):
        elf = build_sample(tmp_path / name, flags)
        return boot(BOARDS["rv32"], elf), elf

    run(*capture("base", "-DSTEPS=600"), "-o", "base.cbor")
    run("check", "--baseline", "base.cbor", *capture("same", "-DSTEPS=640"))
    report = run(
        "check",
        "--baseline",
        "base.cbor",
        *capture("slow", "-DSTEPS=600 -DENCODE_UNITS=22"),
        status=1
    )
    assert "baseline: encode_frame" in report.text and "fir_filter" not in report.text
