"""A file as people save it gives the clean file's numbers, or a message that names the cause."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from dagscope import InputError, read

AWKWARD = ["p44/42", "1", "Größe", "href_clicks", "wait <b>time</b> & co", "=SUM(A1)"]


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def with_line(text, position, line):
    lines = text.splitlines()
    lines.insert(position, line)
    return "\n".join(lines) + "\n"


def european(frame):
    return csv(frame.map(lambda x: f"{x:,.3f}".translate(str.maketrans(",.", ".,"))), sep=";")


SAVED_AS = {
    "tabs": lambda f: csv(f, sep="\t"),
    "bars": lambda f: csv(f, sep="|"),
    "aligned with spaces": lambda f: f.to_string(index=False),
    "space after comma": lambda f: csv(f).replace(",", ", "),
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "tabs and decimal commas": lambda f: csv(f, sep="\t", decimal=","),
    "spaces and decimal commas": lambda f: csv(f, sep=" ", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "thousands points": european,
    "thousands commas": lambda f: csv(f.map("{:,.3f}".format)),
    "thousands spaces": lambda f: european(f).replace(".", "\u00a0"),
    "typographic minus": lambda f: csv(f).replace("-", "−"),
    "negatives in brackets": lambda f: re.sub(r"-([\d.]+)", r"(\1)", csv(f)),
    "exponents": lambda f: csv(f, float_format="%.8E"),
    "currency and percent": lambda f: csv(f.assign(b=f.b.map("{}%".format), c=f.c.map("${:,}".format))),
    "all in quotes": lambda f: csv(f, quoting=1),
    "BOM and CRLF": lambda f: "\ufeff" + csv(f, lineterminator="\r\n"),
    "old Mac line ends": lambda f: csv(f, lineterminator="\r"),
    "title rows": lambda f: "Quarterly report,,\n,,\n" + csv(f),
    "title with a stray quote": lambda f: 'Pipes of 5" and up\n\n' + csv(f),
    "export details": lambda f: "Exported,2025-01-31\nRows,30\n\n" + csv(f),
    "many comments": lambda f: "# made by a tool, version 2\n" * 100 + csv(f),
    "sep line": lambda f: "sep=;\n" + csv(f, sep=";"),
    "numpy's commented header": lambda f: "# " + csv(f, sep=" "),
    "commented header with commas": lambda f: "# " + csv(f),
    "group names above": lambda f: "Left,,Right\n" + csv(f),
    "units below": lambda f: with_line(csv(f), 1, "mV,[ms],kg"),
    "empty rows": lambda f: with_line(with_line(csv(f), 5, ""), 9, ",,") + "\n\n,,\n",
    "trailing separators": lambda f: csv(f).replace("\n", ",\n"),
    "trailing separators below the header only": lambda f: csv(f).replace("\n", ",\n").replace("c,", "c"),
    "spaces around names": lambda f: csv(f.rename(columns=" {} ".format)),
    "footnote": lambda f: csv(f) + "\nSource: our laboratory\n",
    "total row": lambda f: csv(pd.concat([f, f.sum().to_frame("Total").T]), index=True),
    "unlabelled total row": lambda f: csv(pd.concat([f, f.sum().to_frame().T])),
    "files joined end to end": lambda f: csv(f[:12]) + csv(f[12:]),
    "pandas' index": lambda f: csv(f, index=True),
    "pandas' shuffled index": lambda f: csv(f.set_axis(np.random.default_rng(0).permutation(30)), index=True),
    "pandas' index, saved twice": lambda f: csv(f.reset_index(names="Unnamed: 0"), index=True),
    "R's write.csv": lambda f: csv(f.set_axis(map(str, range(1, 31))), index=True, quoting=2),
    "R's write.table": lambda f: csv(
        f.set_axis(map(str, range(1, 31))), index=True, index_label=False, sep=" "
    ),
    "identifiers": lambda f: csv(f.assign(record_id=np.arange(30) ** 3 % 1013)),
    "time in seconds": lambda f: csv(f.assign(**{"Time (s)": np.arange(30) * 0.72})),
    "dates": lambda f: csv(f.set_axis(pd.date_range("2025-01-01", periods=30, name="when")), index=True),
    "comments in a column": lambda f: csv(f.assign(remark=["fine, really", None, "a\nb"] * 10)),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_gives_the_clean_numbers(form, frame, write):
    dataset = read(write(SAVED_AS[form](frame))).dataset
    assert dataset.variables == ("a", "b", "c")
    assert_allclose(dataset.blocks[0], frame, rtol=1e-12)


@pytest.mark.parametrize(
    ("form", "told"),
    [
        ("title rows", "Quarterly report"),
        ("units below", "mV"),
        ("empty rows", "2 empty rows"),
        ("total row", "Row 32: set aside as a total"),
        ("footnote", "footnote"),
        ("pandas' index", "Unnamed: 0"),
        ("time in seconds", "Time (s)"),
        ("dates", "“when”"),
        ("comments in a column", "“remark”"),
        ("semicolons and decimal commas", "decimal marks"),
    ],
)
def test_says_what_it_set_aside(form, told, frame, write):
    assert told in " ".join(read(write(SAVED_AS[form](frame))).notes)


def test_a_clean_file_needs_no_note(frame, write):
    assert read(write(csv(frame))).notes == ()


@pytest.mark.parametrize("name", ["t.tsv", "t.txt", "t.1D", "t.CSV", "t.csv.gz", "t.xls", "t"])
def test_text_under_any_name(name, frame, write):
    content = csv(frame, sep="\t").encode()
    dataset = read(write(gzip.compress(content) if name.endswith("gz") else content, name)).dataset
    assert dataset.domains == ("t",)
    assert_allclose(dataset.blocks[0], frame)


def test_numbers_only_with_leading_blanks_lose_no_row(days, write):
    days = days.iloc[:, ::-1]  # Counts that only rise would be warned of first, as running totals.
    reading = read(write("".join("  " + " ".join(map(str, row)) + " \n" for row in days.to_numpy())))
    assert_array_equal(reading.dataset.blocks[0], days)
    assert "first row was read as data" in reading.notes[0]


@pytest.mark.parametrize("first", [[0, 0, 0], [3, 1, 2.5], [np.nan, np.nan, 1.5]])
def test_an_odd_first_row_is_still_data(first, frame, write):
    frame.iloc[0] = first
    reading = read(write(csv(frame, header=False, float_format="%.10g")), missing="zero")
    assert_allclose(reading.dataset.blocks[0], frame.fillna(0))


@pytest.mark.parametrize(
    "names",
    [["#1", "#2", "#3"], ["1", "2", "3"], ["0", "1", "2"], ["2001", "2002", "2101"], ["17", "53", "18"]],
)
def test_a_header_of_atlas_numbers(names, frame, write):
    reading = read(write(csv(frame.set_axis(names, axis=1), sep="\t")))
    assert list(reading.dataset.variables) == names
    assert_allclose(reading.dataset.blocks[0], frame)
    assert names[0].startswith("#") or "could be data" in reading.notes[0]


@pytest.mark.parametrize(
    "names", [range(1, 9), range(420, 660, 30), [700, 730, 800, 830, 900, 930, 1000, 1030]]
)
def test_a_header_of_numbers_above_counts_can_be_overruled(names, days, write):
    path = write(csv(days.set_axis(names, axis=1)))
    assert_array_equal(read(path).dataset.blocks[0], days)
    assert_array_equal(read(path, header=False).dataset.blocks[0], np.vstack([names, days]))


def test_atlas_numbers_beside_a_domain_column(frame, write):
    table = frame.set_axis([17, 53, 18], axis=1).assign(subject=np.repeat(["x", "y"], 15))
    dataset = read(write(csv(table))).dataset
    assert (dataset.variables, dataset.domains) == (("17", "53", "18"), ("x", "y"))


def test_an_array_saved_through_pandas(days, write):
    assert_array_equal(read(write(pd.DataFrame(days.to_numpy()).to_csv())).dataset.blocks[0], days)


def test_a_size_line_and_labelled_rows_are_transposed(frame, write):
    dataset = read(write("3 30\n" + csv(frame.T, sep=" ", index=True, header=False))).dataset
    assert dataset.variables == ("a", "b", "c")
    assert_allclose(dataset.blocks[0], frame)


@pytest.mark.parametrize("labelled", [False, True])
def test_a_wide_table_is_transposed_only_on_request(labelled, frame, write):
    path = write(csv(frame.T, index=labelled, header=labelled))
    reading = read(path)
    assert reading.dataset.blocks[0].shape == (3, 30)
    assert "transpose=True" in " ".join(reading.notes)
    turned = read(path, transpose=True).dataset
    assert turned.variables == (("a", "b", "c") if labelled else ("X1", "X2", "X3"))
    assert_allclose(turned.blocks[0], frame)


@pytest.mark.parametrize("cell", ["", "n/a", "NA", "NaN", "-", "#DIV/0!", "null", "?", "."])
@pytest.mark.parametrize("row", [0, 7])
def test_missing_cells(cell, row, frame, write):
    cells = frame.astype(object)
    cells.iloc[row, 1] = cell
    reading = read(write(csv(cells)))
    assert_allclose(reading.dataset.blocks[0], frame.drop(row))
    assert f"1 of 30 rows for missing cells (the first is row {row + 2} of table.csv)" in reading.notes[0]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_awkward_names_stay_as_they_are(separator, write):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 6)), columns=AWKWARD)
    assert list(read(write(csv(table, sep=separator))).dataset.variables) == AWKWARD


def test_points_that_may_be_thousands_are_asked_about(days, write):
    # The first doubtful cell is far below the lines in which the layout is found.
    counts = pd.concat([days // 2] * 5 + [days]).reset_index(drop=True)
    path = write(csv(counts.map(lambda n: f"{n:,}".replace(",", ".")), sep=";"))
    with pytest.raises(InputError, match=r"“1\.\d{3}” \(column “\d\d:\d\d”, row 10\d\).*decimal=','"):
        read(path)
    assert_array_equal(read(path, decimal=",").dataset.blocks[0], counts)


def test_three_decimals_from_a_program_are_not_thousands(frame, write):
    fixed = (frame[["b"]].assign(d=frame.b[::-1].to_numpy()) + 100).round(3)
    assert_allclose(read(write(csv(fixed, sep="\t", float_format="%.3f"))).dataset.blocks[0], fixed)


def test_other_encodings_are_named_not_guessed(frame, write):
    text = csv(frame.rename(columns={"a": "Größe"}))
    for encoding in ("cp1252", "utf-16"):
        path = write(text.encode(encoding))
        with pytest.raises(InputError, match=r"table.csv is not UTF-8"):
            read(path)
        assert read(path, encoding=encoding).dataset.variables[0] == "Größe"


def test_a_row_with_a_cell_too_many_is_named(frame, write):
    for line in (2, 5, 29):
        with pytest.raises(InputError, match=rf"line {line} has 4 cells"):
            read(write(with_line(csv(frame), line - 1, "1,234.5,2,3")))


def test_a_header_of_the_wrong_length_never_shifts(frame, write):
    with pytest.raises(InputError, match="has 2 names, but the rows have 3 cells"):
        read(write(csv(frame).replace("a,b,c", "a,c")))
    with pytest.raises(InputError, match="more names than the rows have cells"):
        read(write("left " + csv(frame, sep=" ")))


def test_comments_above_bare_numbers(frame, write):
    numbers = csv(frame, sep=" ", header=False)
    assert read(write('# ni_dimen = "30"\n' + numbers)).dataset.variables == ("X1", "X2", "X3")
    path = write("# made by afni\n" + numbers)
    assert "header=False" in read(path).notes[0]
    assert_allclose(read(path, header=False).dataset.blocks[0], frame)


def test_a_long_stretch_of_missing_rows_at_the_top(frame, write):
    assert_allclose(
        read(write(csv(pd.concat([frame * np.nan] * 3 + [frame]), na_rep="NaN"))).dataset.blocks[0], frame
    )


def test_the_user_can_say_where_the_table_starts(frame, write):
    path = write("x,y,z\n1,2,3\n" + csv(frame))
    assert_allclose(read(path, skip_rows=2).dataset.blocks[0], frame)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(6, 80), st.integers(2, 70)),
    marks=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", ".")]),
    header=st.booleans(),
    counts=st.booleans(),
)
def test_any_table_comes_back_as_it_was_written(seed, shape, marks, header, counts):
    rng = np.random.default_rng(seed)
    numbers = (
        rng.poisson(200, shape) if counts else (rng.normal(size=shape) * 10.0 ** rng.integers(-2, 4)).round(4)
    )
    text = csv(pd.DataFrame(numbers).add_prefix("v"), sep=marks[0], decimal=marks[1], header=header)
    assert_allclose(read(("t.csv", text.encode())).dataset.blocks[0], numbers)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'12,,;;\t\n\n\n ."#-', "a", "3.5", "NA", "07:00", "2025-01-06", "id"]), max_size=60
    )
)
def test_any_text_gives_finite_numbers_or_a_message(pieces):
    try:
        blocks = read(("t.csv", "".join(pieces).encode())).dataset.blocks
    except InputError as refusal:
        assert refusal.__cause__ is None
    else:
        assert all(block.size and np.isfinite(block).all() for block in blocks)
