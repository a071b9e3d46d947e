"""What only a whole process shows."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from importlib.metadata import version
from urllib.request import urlopen

import pytest

from boxscore_cli.app import app

COMMAND = sys.executable, "-m", "boxscore_cli"
LIST_MODULES = """
import json, sys
from boxscore_cli.app import run
codes = [run(command.split()) for command in sys.argv[1:]]
print(json.dumps([codes, list(sys.modules)]))
"""


def modules_after(*commands):
    output = subprocess.check_output([sys.executable, "-c", LIST_MODULES, *commands], text=True)
    codes, modules = json.loads(output.splitlines()[-1])
    assert not any(codes)
    return set(modules)


def test_help_imports_nothing_heavy():
    modules = modules_after("", "--version", *(f"{name} --help" for name in app.commands))
    assert not modules & {"numba", "numpy", "grpc", "matplotlib"}


def test_remote_commands_do_not_import_numba(cli, name):
    modules = modules_after(
        f"push {name} --truth gt.json --detections dt.json --finish",
        f"metrics {name} --csv rows.csv --plots plots",
        f"compare {name} {name}",
        f"export {name} out",
        f"errors {name}",
        f"watch {name}",
        "sessions",
        "health",
    )
    assert "grpc" in modules and "numba" not in modules


def test_version(cli):
    assert cli("--version").out == f"boxscore {version('boxscore')}\n"


def test_demo_ends_by_itself_off_a_terminal(cli):
    outcome = cli("demo", "--seconds", 0.5, "--json")
    assert outcome.json["images"]["waiting_for_truth"] == 0 and 0.3 < outcome.json["map"] < 0.8
    assert "Dashboard: http://127.0.0.1:" in outcome.err and "\x1b" not in outcome.err


@pytest.mark.timeout(120)
def test_demo_keeps_its_dashboard_up_on_a_terminal(tmp_path):
    screen, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    demo = subprocess.Popen([*COMMAND, "demo", "--seconds", "0.5"], cwd=tmp_path, **streams)
    os.close(terminal)
    try:
        shown = b""
        while b"--where camera=yard" not in shown:
            shown += os.read(screen, 4096)
        assert b"mAP over time" in shown
        with urlopen(re.search(rb"http://[\d.:]+", shown)[0].decode()) as page:
            assert page.status == 200
        demo.send_signal(signal.SIGINT)
        assert demo.wait() == 0
    finally:
        demo.kill()
        os.close(screen)
    assert not list(tmp_path.iterdir())


def test_large_files_are_read_in_a_child_with_the_same_outcome(cli, tmp_path):
    records = json.loads((tmp_path / "dt.json").read_text())
    padding = " " * (3 << 20)
    for name, text in (("good", json.dumps(records)), ("bad", json.dumps(records)[:-9])):
        (tmp_path / f"{name}.json").write_text(text + padding)
        arguments = "eval", "gt.json", f"{name}.json", "--json"
        here = cli(*arguments)
        apart = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
        assert (apart.returncode, apart.stdout, apart.stderr) == (here.code, here.out, here.err)
        assert here.code == (0 if name == "good" else 2)
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    program = f"{listing}; from boxscore_cli import main; main()"
    gated = "eval", "gt.json", "good.json", "--fail-under", "map=0"
    modules = subprocess.check_output([sys.executable, "-c", program, *gated], text=True).split()
    was_read_here = "boxscore.formats.readers.coco" in modules
    assert was_read_here == (sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2)
