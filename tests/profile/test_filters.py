import pytest

from support.program import run

FOLDED = b"main;a;a;b 4\nmain;c 2\nidle 1\n"
PERF = b"".join(
    b"%s 1 cycles:\n\t10 leaf (/a)\n\t20 main (/a)\n\n" % name for name in (b"rx", b"tx", b"rx")
)


@pytest.mark.parametrize("options, expected", [
    ([], "idle 1\nmain;a;b 4\nmain;c 2\n"),
    (["--focus", "^a$"], "main;a;b 4\n"),
    (["--focus", "^b", "--focus", "idle"], "idle 1\nmain;a;b 4\n"),
    (["--focus", "main", "--ignore", "b"], "main;c 2\n"),
    (["--max-stack", "2"], "a;b 4\nidle 1\nmain;c 2\n"),
    (["--max-stack", "3", "--keep-recursion"], "a;a;b 4\nidle 1\nmain;c 2\n"),
    (["--max-stack", "1", "--focus", "main"], "b 4\nc 2\n"),
])  # fmt: skip
def test_by_function(options, expected):
    assert run("-", *options, stdin=FOLDED).text == expected


def test_by_thread():
    assert run("-", "--thread", "rx", "--no-comm", stdin=PERF).text == "main;leaf 2\n"
    assert run("-", "--by-thread", "--max-stack=1", stdin=PERF).text == "rx;leaf 2\ntx;leaf 1\n"
    assert run("-", "--thread", "tx", "--format=script", stdin=PERF).text.count("leaf") == 1


def test_a_filter_that_leaves_nothing_warns():
    assert "leave no samples" in run("-", "--thread", "x", stdin=FOLDED).warnings[0]


def test_a_bad_line_of_folded_text_is_named():
    assert "input:4:" in run("-", stdin=FOLDED + b"main;c 1.5\n", status=3).errors
