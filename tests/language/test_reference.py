"""The tables in docs/language.md are those of the code."""

import re
from pathlib import Path

from samplers.distributions import DISTRIBUTIONS
from samplers.distributions.car import MAX_AREAS
from samplers.distributions.hypergeometric import MAX_VALUES
from samplers.language.building import MAX_DEPTH, MAX_INDICES, MAX_LOOP_DEPTH
from samplers.language.parsing import MAX_CHARACTERS
from samplers.tape.graph import MAX_INPUTS, MAX_NODES
from samplers.targets.array_functions import ARRAY_FUNCTIONS, MAX_MATRIX
from samplers.targets.bugs.scope import MAX_TURNS, Plate
from samplers.targets.functions import FUNCTIONS
from samplers.targets.typed import MAX_VARIABLES

PAGE = (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")


def tables(section):
    """Each as its rows of cells."""
    text = PAGE.split(f"## {section}\n")[1].split("\n## ")[0].strip()
    blocks = [block.splitlines()[2:] for block in text.split("\n\n") if block.startswith("|")]
    return [[[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in block] for block in blocks]


def names(cell):
    return re.findall("`(.+?)`", cell.replace("\\", ""))


def listed(table):
    return {name for row in table for name in names(row[0])}


def test_distributions():
    anywhere, in_models = tables("Distributions")
    arguments = {name: row[1] for row in anywhere + in_models for name in names(row[0])}
    assert arguments == {name: ", ".join(spelling.parameters) for name, (_, spelling) in DISTRIBUTIONS.items()}
    assert listed(anywhere) == {name for name, (family, _) in DISTRIBUTIONS.items() if family.log_tail}


def test_functions_and_operators():
    plain, of_arrays = map(listed, tables("Functions"))
    operators = listed(*tables("Expressions")) - set("+-*/")
    assert plain == FUNCTIONS.keys()
    assert of_arrays <= ARRAY_FUNCTIONS.keys()
    assert plain | of_arrays | operators == Plate.functions.keys()


def test_limits():
    limits = [MAX_CHARACTERS, MAX_DEPTH, MAX_LOOP_DEPTH, MAX_INDICES, MAX_TURNS, MAX_NODES, MAX_INPUTS]
    limits += [MAX_MATRIX, MAX_VALUES, MAX_AREAS, MAX_VARIABLES]
    assert [row[1] for row in tables("Limits")[0]] == [f"{limit:,}" for limit in limits]
