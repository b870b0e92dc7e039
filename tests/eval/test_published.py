"""The published answer is what its tables give, and the manual quotes it rightly."""

import re
from pathlib import Path

import pytest

from rag_eval.studies.headline.summary import SUMMARY, write_summary

ROOT = Path(__file__).parents[2]
PUBLISHED = ROOT / "docs" / "headline"
FIGURE = re.compile(r"[+-]?\d[\d.,]*%? \[[+-]?\d[\d.,]*, [+-]?\d[\d.,]*\]")


@pytest.fixture(scope="module")
def remade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("remade")
    write_summary(PUBLISHED / "tables", folder)
    return folder


def test_the_summary_is_what_the_tables_give(remade):
    assert (remade / SUMMARY).read_text() == (PUBLISHED / SUMMARY).read_text()


def test_every_plot_can_be_remade(remade):
    assert {it.name for it in remade.iterdir()} == {it.name for it in PUBLISHED.glob("*.*")}


@pytest.mark.parametrize(
    ("page", "heading"),
    [("README.md", "Does reading help?"), ("docs/results.md", "How much reading helps")],
)
def test_the_manual_quotes_only_figures_of_the_summary(page, heading):
    section = (ROOT / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    quoted = set(FIGURE.findall(" ".join(section.replace("*", "").split())))
    assert len(quoted) > 5
    assert quoted <= set(FIGURE.findall((PUBLISHED / SUMMARY).read_text()))


def test_no_interval_of_the_summary_spans_everything():
    assert "[0, 100]" not in (PUBLISHED / SUMMARY).read_text()
