"""Stan, BEAST, MrBayes and RevBayes."""

import re

import pytest

from samplers.errors import InputError
from samplers.formats import read_chains


def stan(settings, rows=6):
    lines = [f"-{row},{row}.5,1\n" for row in range(rows)]
    lines.insert(3, "# Adaptation terminated\n# 0.5, 0.25\n")
    return (
        "# stan_version_major = 2\n"
        + "".join(f"# {line}\n" for line in settings)
        + "lp__,a.1.2,z.3.real\n"
        + "".join(lines)
    )


@pytest.mark.parametrize(
    ("settings", "warmup"),
    [
        (["num_warmup = 1000 (Default)", "save_warmup = false (Default)"], 0),
        (["num_warmup = 3", "save_warmup = 1"], 3),
        (["num_warmup = 25", "save_warmup = true", "thin = 10"], 3),
        (["iter=6", "warmup=3", "save_warmup=1"], 3),
        (["num_warmup = 100", "save_warmup = 1"], 100),
        (["num_warmup = 3", "save_warmup = 1", "algorithm = fixed_param"], 0),
    ],
)
def test_stans_warm_up_is_never_kept(saved, settings, warmup):
    imported = read_chains(saved(stan(settings) + "# \n#  Elapsed Time: 1 seconds\n"))
    assert imported.draws.names == ("lp__", "a[1,2]", "z[3].real")
    assert len(imported.draws.chains[0]) == 6
    assert imported.kept()["lp__"][0].tolist() == [-row for row in range(warmup, 6)]


def test_stans_unterminated_line_is_cut_short_even_if_it_parses(saved):
    draws = read_chains(saved(stan([])[:-1])).draws
    assert len(draws.chains[0]) == 5
    assert "cut short" in draws.notes[0]


@pytest.mark.parametrize("setting", ["method = optimize", "method = variational", "algorithm=meanfield"])
def test_stans_other_methods_are_not_chains(saved, setting):
    with pytest.raises(InputError, match="not a Markov chain"):
        read_chains(saved(stan([setting])))


def test_beast_splits_at_tabs_only(saved):
    rows = "\n".join(f"{1000 * row}\t-{row}\tNew York, NY\t0.5\t" for row in range(20))
    imported = read_chains(saved(f"# BEAST v1.10\nstate\tposterior\troot place\tclock rate\t\n{rows}", "run.txt"))
    assert (imported.format, imported.draws.names) == ("BEAST", ("posterior", "clock rate"))
    assert imported.draws.kept(0)["posterior"].size == 20
    for kept in (imported.kept(), imported.draws.kept(imported.burn_in)):
        assert kept["posterior"][0].tolist() == [-row for row in range(2, 20)]


def test_mrbayes_drops_a_quarter(saved):
    rows = "".join(f"{20 * row}\t-{row}e+00\t1\n" for row in range(8))
    imported = read_chains([saved(f"[ID: 123]\nGen\tLnL\tr(A<->C){{all}}\n{rows}", f"x.run{n}.p") for n in (1, 2)])
    assert imported.draws.names == ("LnL", "r(A<->C){all}")
    assert imported.kept()["LnL"].tolist() == [[-2, -3, -4, -5, -6, -7]] * 2
    assert "25%" in imported.kept().notes[-1]
    with pytest.raises(InputError, match=r"end in \.p"):
        read_chains(saved("[ID: 123]\n[   Gen -- Generation]\nGen\tMove$acc\n0\t0.5\n"))


def test_a_table_with_a_chain_column_is_no_revbayes_log(saved):
    imported = read_chains(saved("Iteration,Chain,Likelihood\n1,1,-1\n1,2,-2\n2,1,-3\n2,2,-4\n"))
    assert (imported.format, imported.draws["Likelihood"].tolist()) == ("plain table", [[-1, -3], [-2, -4]])


def test_a_combined_revbayes_log_is_taken_apart(saved):
    rows = "".join(f"{row}\t{row % 2}\t-1\t{row}\n" for row in range(6))
    imported = read_chains(saved(f"Iteration\tReplicate_ID\tPosterior\ter[1][2]\n{rows}", "run.p"))
    assert (imported.format, imported.draws.notes) == ("RevBayes", ())
    assert imported.draws["er[1,2]"].tolist() == [[0, 2, 4], [1, 3, 5]]


@pytest.mark.parametrize(
    ("log", "format"),
    [
        ("# stan_version_major = 2\n# thin = 2\nlp__\ta\n-1\t1\n# 0.5, 0.25\n-2\t2\n", "Stan CSV"),
        ("Sample\tposterior\tlikelihood\tprior\ta\n0\t-1\t-1\t0\t1\n2\t-2\t-2\t0\t2\n", "BEAST"),
        ("[ID: 123]\nGen\tLnL\ta\n0\t-1\t1\n2\t-2\t2\n", "MrBayes"),
    ],
)
def test_a_log_that_a_spreadsheet_saved_again_keeps_its_format(saved, log, format):
    imported = read_chains(saved(re.sub(r"[^\t\n]+", r'"\g<0>"', log).replace("\t", ",")))
    assert (imported.format, imported.draws["a"].tolist(), imported.draws.chains[0].step) == (format, [[1, 2]], 2)
