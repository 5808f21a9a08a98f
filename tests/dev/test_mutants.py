"""The mutants suite is too slow for every run, so this keeps its table in step with the code."""

import pytest

from tools.dev.mutants import MUTANTS
from tools.dev.paths import ROOT


def test_every_guarantee_has_a_mutant():
    assert {mutant.guarantee for mutant in MUTANTS} == set(range(1, 13))


@pytest.mark.parametrize("mutant", MUTANTS, ids=lambda mutant: mutant.without)
def test_a_mutant_applies_and_names_a_test_that_exists(mutant):
    source = (ROOT / "src" / mutant.file).read_text("utf-8")
    assert mutant.apply(source) != source
    declaration = f"({mutant.test.replace('.', ', ')})"
    tests = (ROOT / "tests/core").rglob("*_test.cpp")
    assert any(declaration in file.read_text("utf-8") for file in tests)
