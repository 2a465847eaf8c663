import re

from samplers.methods import METHODS, read_options
from samplers.targets.source import Source
from workbench.cli.run import run


def applying(method, density, **given):
    target, options = Source(density).target(), read_options(METHODS[method], given)
    return {option.name for option in METHODS[method].options if option.applies(target, options)}


def test_options_say_when_they_have_no_effect():
    assert applying("metropolis", "exp(-x^2 - y^2)") >= {"proposal", "width", "update"}
    assert "update" not in applying("metropolis", "exp(-x^2)")
    assert "width" not in applying("metropolis", "exp(-x^2)", proposal="x_new ~ normal(x, 1)")
    assert "directions" not in applying("slice", "exp(-x^2)")


def test_the_command_line_offers_every_method():
    (option,) = (each for each in run.params if each.name == "sampler")
    assert set(re.findall(r"[\w-]+", option.help)) >= METHODS.keys()
