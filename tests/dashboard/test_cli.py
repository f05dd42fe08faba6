import json
import subprocess
import sys
from unittest.mock import Mock

import pandas as pd
import pytest

import dagscope
import dagscope.publish.study as study
from dagscope_dashboard import cli


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs ``dagscope`` beside a simulated scans.csv, and gives its status, output and errors."""
    simulation = dagscope.simulate("model2", variables=5, domains=8, rows=300, density=0.5, seed=1)
    dataset = simulation.dataset
    frames = [
        pd.DataFrame(block, columns=dataset.variables).assign(who=e) for e, block in enumerate(dataset.blocks)
    ]
    monkeypatch.chdir(tmp_path)
    pd.concat(frames).to_csv("scans.csv", index=False)
    simulation.truth.to_csv("truth.csv", index=False)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["dagscope", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("", {}),
        ("--method cscs --lambda 0.3", {"method": "cscs", "lam": 0.3}),
        (
            "--method mc --search exhaustive --lambda cv",
            {"method": "mc", "search": "exhaustive", "lam": "cv"},
        ),
        ("--method ib --start pc", {"method": "ib", "start": "pc"}),
        ("--method ges", {"method": "ges"}),
    ],
)
def test_json_holds_the_librarys_graph(run, flags, arguments):
    status, output, _ = run(f"learn scans.csv --domain who --json {flags}")
    printed, expected = json.loads(output), dagscope.learn("scans.csv", domain="who", **arguments)
    assert (status, printed["variables"], printed["order"]) == (0, expected.variables, expected.order)
    assert printed["lambda"] == expected.lam
    columns = ["source", "target", "weight", "directed"]
    assert [[edge[name] for name in columns] for edge in printed["edges"]] == expected.edges[
        columns
    ].values.tolist()


def test_the_summary_scores_a_reference_and_files_are_written(run, tmp_path):
    flags = "--reference truth.csv --stability 4 --output edges.csv --output kept.dagscope"
    status, output, _ = run(f"learn scans.csv --domain who {flags}")
    written = pd.read_csv("edges.csv")
    assert status == 0
    assert f"F1 {dagscope.compare(written, pd.read_csv('truth.csv')).edges.f1:.2f} for edges" in output
    assert "frequency" in output and written["frequency"].between(0, 1).all()
    assert dagscope.load_analysis("kept.dagscope").origin.options == {"domain": "who"}


def test_knowledge_of_absent_variables_is_told_and_the_rest_obeyed(run, tmp_path):
    (tmp_path / "known.txt").write_text("/knowledge\nrequiredirect\nX5 X1\nX5 elsewhere\n")
    status, output, errors = run("learn scans.csv --domain who --knowledge known.txt --json")
    assert status == 0 and "elsewhere" in errors
    assert ("X5", "X1", None) in [
        (e["source"], e["target"], e["margin"]) for e in json.loads(output)["edges"]
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("learn missing.csv", "missing.csv"),
        ("learn scans.csv --domain nobody", "nobody"),
        ("learn scans.csv --domain who --method magic", "magic"),
        ("learn scans.csv --domain who --lambda -2", "from 0 up"),
        ("learn scans.csv --domain who --transform log", "log"),
        ("learn scans.csv --output scans.csv", "overwritten"),
        ("learn scans.csv --domain who --windows 2 --method pc --lambda 1", "no λ"),
        ("learn scans.csv --output graph.bmp", ".svg"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(run, line, cause):
    status, output, errors = run(line)
    assert (status, output, len(errors.splitlines())) == (2, "", 1)
    assert cause in errors


def test_help_loads_nothing_heavy():
    code = "import sys, dagscope_dashboard.cli; print({'numpy', 'pandas', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_export_that_a_pattern_now_matches_is_replaced_but_a_reference_is_not(run, tmp_path):
    assert run("learn scans.csv --method pc --output edges.csv")[0] == 0
    first = (tmp_path / "edges.csv").read_bytes()
    assert run("learn edges.csv scans.csv --method pc --output edges.csv")[0] == 0
    assert (tmp_path / "edges.csv").read_bytes() == first
    assert "among the inputs" in run("learn scans.csv --reference edges.csv --output edges.csv")[2]


def test_a_study_is_told_in_its_own_words_and_tested_once(run, tmp_path, monkeypatch):
    for who, rows in pd.read_csv("scans.csv").groupby("who"):
        rows.drop(columns="who").to_csv(f"sub-0{who}_diary.csv", index=False)
    people = pd.DataFrame({"participant_id": [f"sub-0{who}" for who in range(8)], "arm": ["a", "b"] * 4})
    people.assign(site="north").to_csv("participants.tsv", sep="\t", index=False)
    files = " ".join(sorted(path.name for path in tmp_path.glob("sub-*"))) + " participants.tsv"
    assert "People: " in run(f"inspect {files}")[1]

    examine = Mock(wraps=study.examine)
    monkeypatch.setattr(study, "examine", examine)
    outputs = "--output tests.csv --output report.html --output all.xlsx"
    status, _, notes = run(f"learn {files} --test arm --adjust site {outputs}")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (status, examine.call_count) == (0, 1)
    assert "No adjustment for “site”" in notes and "No adjustment for “site”" in report
    assert "Weights by person" in report and "5 variables in 8 recordings of 8 people" in report
    assert "scan" not in report and "regions" not in report
