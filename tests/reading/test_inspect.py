"""``dagscope inspect``, and the reader's options as flags."""

import json
import re
import shlex
import subprocess
import sys

import numpy as np
from typer.testing import CliRunner

from dagscope_dashboard.cli import app


def inspected(*arguments):
    result = CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False)
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def test_the_report_and_its_remedy_as_printed(frame, write):
    table = frame.assign(
        **{"Total, all": frame.sum(axis=1), "subject": np.repeat([1, 2], 15), "remark": "ok"}
    )
    path = write(table.to_csv(index=False))
    report = inspected(path)
    assert "4 variables, 30 rows in 2 subjects, with 15 each" in report
    assert all(text in report for text in ("comma-separated", "--domain none", "label        “remark”"))
    remedy = shlex.split(re.search(r"use (--drop .*)\.", report)[1])
    assert inspected(path, *remedy, "--json")["variables"] == ["a", "b", "c"]


def test_flags_of_every_kind(frame, write):
    path = write(frame.to_csv(index=False, header=False, sep=";"))
    flags = "--no-header --separator semicolon --rename X1==A1 --merge m=X2,X3 --variables m,=A1 --windows 2"
    report = inspected(path, *flags.split(), "--json")
    assert (report["variables"], report["domains"]) == (["m", "=A1"], {"window 1": 15, "window 2": 15})


def test_bad_input_is_one_message_with_its_flag(write):
    command = [sys.executable, "-m", "dagscope_dashboard", "inspect", write("a,b\n1,2\n2,x\n3,1\n")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "“x” in row 3" in done.stderr and "--coerce" in done.stderr
