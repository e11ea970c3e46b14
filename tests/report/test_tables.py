from support.assembler import assemble, filler
from support.program import SAMPLE_ELF, SAMPLE_LOG, collapse, run, write

FOLDED = b"main;walk;visit;walk 30\nmain;walk;visit 10\nmain;visit 10\nidle;arch_cpu_idle 50\n"


def rows(result):
    return {
        line.split("  ")[-1].strip(): line.split()[:-1]
        for line in result.text.splitlines()
        if "%  " in line
    }


def test_top_counts_recursion_once_with_and_without_idle():
    # Wilson's 95% intervals: 30 of 100 reaches 39.6%, and 40 of 100 reaches 49.8%.
    assert (
        rows(run("top", "-", stdin=FOLDED))["walk"]
        == "30.0% 9.6 30 60.0% 40.0% 9.8 40 80.0%".split()
    )
    busy = rows(run("top", "-", "--no-idle", "--sort=total", "-n2", stdin=FOLDED))
    assert list(busy) == ["main", "visit"] and busy["visit"][0] == "40.0%"


def test_callers_and_callees():
    callers = rows(run("top", "-", "--callers", "^visit$", stdin=FOLDED))
    assert {name: row[0] for name, row in callers.items()} == {"walk": "80.0%", "main": "20.0%"}
    assert rows(run("top", "-", "--callees", "walk", stdin=FOLDED))["visit"][2] == "40"


def test_by_line_and_by_thread():
    assert "fir_filter (controller.c:" in run("top", "--lines", SAMPLE_LOG, SAMPLE_ELF).text
    assert (
        "Thread rx: 1 samples, 100.0%"
        in run("top", "--by-thread", "-", stdin=b"rx 1 5.0: 70 c:\n\t10 leaf (/a)\n\n").text
    )


def test_diff_marks_noise():
    before, after = write("a", "m;hot 100\nm;flat 400\nm;old 500\n"), write(
        "b", "m;hot 600\nm;flat 410\n"
    )
    assert {name: row[-1] for name, row in rows(run("diff", before, after)).items()} == {
        "old": "gone",
        "hot": "grew",
        "flat": "noise",
        "m": "noise",
    }
    assert (
        run("diff", before, after, "--format=folded").text
        == "m;flat 400 410\nm;hot 100 600\nm;old 500 0\n"
    )


def test_diff_matches_a_function_when_a_namesake_appears():
    codec, net = (
        f'.file "{name}.c"\n' + filler("process", local=True) for name in ("codec", "net")
    )
    old, new = assemble(codec, name="old.elf", keeps_code=False), assemble(
        net, codec, name="new.elf", keeps_code=False
    )
    collapse([[0x1010]] * 2, old, "-o", "old.cbor")
    collapse([[0x1010]] + [[0x1110]] * 3, new, "-o", "new.cbor")
    assert (
        run("diff", "old.cbor", "new.cbor", "--format=folded").text
        == "process [codec.c] 2 3\nprocess [net.c] 0 1\n"
    )
    assert (
        run("diff", write("old.txt", "process 2\n"), "new.cbor", "--format=folded").text
        == "process 2 4\n"
    )
