import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from samplers.errors import InputError
from samplers.language.data import read_data, read_sets
from samplers.language.data.constructors import CONSTRUCTORS

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def listed(values, mark=", "):
    return mark.join("NA" if value != value else repr(value) for value in np.ravel(values).tolist())


def spellings(array):
    dims = listed(array.shape)
    yield f"list(Y = structure(.Data = c({listed(array)}), .Dim = c({dims})))"
    yield f"list(Y = structure(c({listed(array.T)}), dim = c({dims})))"
    yield f"Y <- structure(c({listed(array.T)}), .Dim = c({dims}))"
    yield json.dumps({"Y": array.tolist()}).replace("NaN", "null")
    headings = ["Y[" + "".join(f",{n + 1}" for n in index) + "]" for index in np.ndindex(array.shape[1:])]
    yield "\n".join([" ".join(headings), *(listed(row, " ") for row in array)])
    if np.isfinite(array).any():
        headings = [f'"{heading}"' for heading in headings]
        yield "\n".join([",".join(headings), *(listed(row, ",") for row in array)])
        if array[0].size > 1:
            yield "\n".join([";".join(headings), *(listed(row, ";").replace(".", ",") for row in array)])


@SEEDED
@given(arrays(float, array_shapes(max_dims=3, max_side=4)))
def test_every_format_gives_back_the_array(array):
    for text in spellings(array):
        np.testing.assert_array_equal(read_data(text, "data").arrays["Y"], array, err_msg=text, strict=True)


def read_or_refuse(text):
    for read in (read_data, read_sets):
        try:
            result = read(text, "data")
        except InputError as error:
            place = error.place
        else:
            for data in result if read is read_sets else [result]:
                assert data.arrays.keys() == data.places.keys()
                assert all(type(array) is np.ndarray and array.dtype == float for array in data.arrays.values())
            continue
        assert place.source == "data"
        assert 1 <= place.line <= len(text.splitlines()) + 1


PIECES = st.sampled_from([*"()[]{},;:=#\"'\n\t -.01L\0", "NA", "<-", "list(", "END", "x[]", "y", "null", "1e999", ""])


@settings(SEEDED, max_examples=500)
@given(st.sampled_from([*spellings(np.arange(6.0).reshape(3, 2)), '[{"a": 1}, {"a": [2]}]', "y\n1\n2", ""]), st.data())
def test_damaged_text_is_read_or_refused(text, data):
    for _ in range(data.draw(st.integers(1, 5))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(PIECES | st.text(max_size=2)) + text[at + data.draw(st.integers(0, 4)) :]
    read_or_refuse(text)


LABELS = st.sampled_from([""] * 8 + [f"{name} = " for name in ("dim", ".Data", "names", "levels", "each", "len", "by")])
CALLS = st.recursive(
    st.sampled_from(["0", "1", "2", "-1", "2.5", "1:4", "c(2, 2)", "NA", "Inf", "NULL", '"a"', "1e300", "numeric(0)"]),
    lambda inner: st.builds(
        lambda name, arguments: f"{name}({', '.join(map(''.join, arguments))})",
        st.sampled_from(sorted(CONSTRUCTORS)),
        st.lists(st.tuples(LABELS, inner), max_size=3),
    ),
    max_leaves=6,
)


@settings(SEEDED, max_examples=500)
@given(CALLS)
def test_any_call_is_read_or_refused(value):
    read_or_refuse(f"list(x = {value})")
