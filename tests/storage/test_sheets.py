import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.storage.sheets import as_text, from_text


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", " =A1", "\tx", "-cmd|' /C calc'!A0"])
def test_formulas_stay_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-1", "007", "+0.5", "-1e-3", "-", "++", "+/-", "@handle", "'tis", "a=b", ""])
def test_ids_and_labels_stay_as_they_are(cell):
    assert as_text(cell) == cell


@given(st.text("'=+-@1a( \t", max_size=6))
def test_what_we_write_reads_back(cell):
    assert from_text(as_text(cell)) == cell


@pytest.mark.parametrize("cell", ["'+380501234567", "'-1", "'@handle"])
def test_an_apostrophe_that_we_would_not_write_is_the_users(cell):
    assert from_text(cell) == as_text(cell) == cell
