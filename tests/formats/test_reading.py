import subprocess
import sys

import pytest

from samplers.errors import InputError
from samplers.formats import limits, read_chains


def test_several_files_are_several_chains_whatever_their_column_order(saved):
    paths = [saved("a,b\n1,2\n", "1.csv"), saved("b;a\n4;3\n", "2.csv")]
    imported = read_chains([*paths, paths[0]])
    assert (imported.draws["a"].tolist(), imported.sources) == ([[1], [3]], tuple(paths))


@pytest.mark.parametrize(("given", "numbers"), [((10, 2), [2, 10]), ((1, 1), [1, 2]), ((0, 1), [1, 2])])
def test_chains_keep_their_numbers_unless_they_clash(saved, given, numbers):
    paths = [saved(f".chain,.iteration,x\n{number},1,0\n", f"{at}.csv") for at, number in enumerate(given)]
    assert [chain.number for chain in read_chains(paths).draws.chains] == numbers


def test_files_that_do_not_belong_together_are_told_apart(saved, tmp_path):
    first = saved("a,b\n1,2\n", "1.csv")
    with pytest.raises(InputError, match="only the first has b; only the second has c"):
        read_chains([first, saved("a,c\n1,2\n")])
    with pytest.raises(InputError, match="plain table and Stan CSV"):
        read_chains([first, saved("# stan_version_major = 2\na,b\n1,2\n")])
    with pytest.raises(InputError, match="is a folder"):
        read_chains(tmp_path)


@pytest.mark.parametrize(("burn_in", "first"), [(None, 0), ("3", 3), (3, 3), ("1e1", 10), ("29%", 29), ("12.5 %", 12)])
def test_burn_in_counts_rows(saved, burn_in, first):
    imported = read_chains(saved("iter,x\n" + "".join(f"{5 * row},{row}\n" for row in range(100))))
    assert imported.kept(burn_in, thin=2)["x"][0].tolist() == list(range(first, 100, 2))


@pytest.mark.parametrize("burn_in", ["-1", "101%", "0.5", "half"])
def test_a_senseless_burn_in_is_refused(saved, burn_in):
    with pytest.raises(InputError, match="such as 25%"):
        read_chains(saved("x\n1\n")).kept(burn_in)


def test_progress_rises_to_one_and_can_cancel(saved, small_blocks):
    paths, fractions = [saved("x,y\n" + "1,2\n" * 300, f"{n}.csv") for n in range(2)], []
    read_chains(paths, fractions.append)
    assert fractions == sorted(fractions)
    assert (len(fractions) > 6, fractions[-1]) == (True, 1)
    with pytest.raises(ZeroDivisionError):
        read_chains(paths, lambda _: 1 / 0)


def test_a_wide_table_opens(saved):
    row = ",".join(f"{column}.5" for column in range(20_000))
    draws = read_chains(saved(",".join(f"x{column}" for column in range(20_000)) + f"\n{row}" * 3)).draws
    assert draws["x19999"].tolist() == [[19999.5] * 3]


def test_too_many_chains_are_refused(saved):
    with pytest.raises(InputError, match="chains, which is the limit"):
        read_chains(saved("chain,x\n" + "".join(f"{n},0\n" for n in range(limits.MOST_CHAINS + 1))))


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, samplers.formats; print({'polars', 'h5py', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
