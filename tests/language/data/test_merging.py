import numpy as np
import pytest
from numpy.testing import assert_equal

from samplers.errors import InputError
from samplers.language.data import merge, read_data, read_sets


def merged(*texts):
    return merge(read_data(text, f"file {number}") for number, text in enumerate(texts, 1))


def test_a_name_may_recur_with_the_same_values():
    data = merged("list(N = 2, y = c(1, NA))", "N <- 2; y <- c(1, NA); z <- 3")
    assert_equal(data.arrays, {"N": 2, "y": [1, np.nan], "z": 3})
    assert data.arrays["N"].shape == ()
    assert [place.source for place in data.places.values()] == ["file 1", "file 1", "file 2"]
    assert merge([]).arrays == {}


def test_tables_give_different_columns_of_one_matrix():
    outer = merged("x[,3]\n3\n6", "x[,1]\n1\nNA")
    assert_equal(outer.arrays["x"], [[1, np.nan, 3], [np.nan, np.nan, 6]])
    assert_equal(merge([outer, read_data("x[,2]\n2\n5", "middle")]).arrays["x"], [[1, 2, 3], [np.nan, 5, 6]])


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("N <- 2", "list(N = 3)", "N is 3 here, but 2"),
        ("y <- 1:2", "y[]\n1\nNA", "y[2] is NA here, but 2"),
        ("y <- 1:2", "y <- 1:3", "3 values here, but 2"),
        ("y <- diag(2)", "y <- 1:2", "2 values here, but 2 x 2"),
        ("x[,1]\nNA", "x[,1] x[,2]\n1 2", "x[1,1] is 1 here, but NA"),
        ("x[,1]\n1\n2", "x[,2]\n1\n2\n3", "3 x 2 values here, but 2 x 1"),
    ],
)
def test_a_conflict_names_both_places(first, second, cause):
    with pytest.raises(InputError, match=r"^file 2, line 1.*file 1, line 1") as caught:
        merged(first, second)
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    "text",
    [
        "Chain 1\nlist(a = 1, b = c(3))\nChain 2: list(a = 2)",
        "list(a = 1)\nb[]\n3\nEND\nlist(a = 2)",
        "inits <- list(list(a = 1, b = c(3)), list(a = 2))",
        "first <- list(a = 1, b = c(3))\nsecond <- list(a = 2)",
        "a <- 1\nb <- c(3)\n\na <- 2",
        '[{"a": 1, "b": [3]}, {"a": 2}]',
    ],
)
def test_several_chains_inits_are_split(text):
    sets = [{name: array.tolist() for name, array in data.arrays.items()} for data in read_sets(text, "inits")]
    assert sets == [{"a": 1, "b": [3]}, {"a": 2}]
