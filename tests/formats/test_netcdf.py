import h5py
import numpy as np
import pytest

from samplers.errors import InputError
from samplers.formats import read_chains

THETA = np.arange(60.0).reshape(2, 5, 2, 3)


def written(path, arrays):
    with h5py.File(path, "w") as file:
        for name, array in arrays.items():
            file[name] = array
    return path


def test_elements_warm_up_and_divergences(tmp_path):
    arrays = {
        "posterior/chain": [0, 1],
        "posterior/theta": THETA,
        "warmup_posterior/theta": -THETA[:, :2],
        "sample_stats/diverging": np.eye(2, 5, dtype=bool),
    }
    imported = read_chains(written(tmp_path / "fit.csv", arrays))
    assert imported.draws["theta[2,1]"][1].tolist() == [-33, -39, 33, 39, 45, 51, 57]
    assert np.array_equal(imported.kept()["theta[1,3]"], THETA[:, :, 0, 2])
    assert np.array_equal(imported.kept()["divergent__"], np.eye(2, 5))


def test_what_is_not_a_posterior_is_refused(tmp_path, saved):
    other = written(tmp_path / "other.h5", {"prior/x": THETA})
    linked = written(tmp_path / "linked.nc", {"posterior/x": h5py.ExternalLink(other, "prior/x")})
    for path in (other, linked):
        with pytest.raises(InputError, match="no posterior"):
            read_chains(path)
    with pytest.raises(InputError, match="damaged"):
        read_chains(saved(other.read_bytes()[:900]))


def test_an_array_too_big_for_memory_is_refused_before_it_is_read(tmp_path):
    with h5py.File(tmp_path / "huge.nc", "w") as file:
        file.create_dataset("posterior/x", (4, 10**13), float, chunks=(1, 100))
    with pytest.raises(InputError, match="GB of memory"):
        read_chains(tmp_path / "huge.nc")


def test_a_damaged_name_is_refused(tmp_path):
    path = written(tmp_path / "a.nc", {"posterior/theta": THETA})
    path.write_bytes(path.read_bytes().replace(b"theta", b"\xd1heta"))
    with pytest.raises(InputError, match="is damaged"):
        read_chains(path)


def test_a_file_that_this_process_has_open_is_read(tmp_path):
    path = written(tmp_path / "é θ.nc", {"posterior/theta": THETA})
    with h5py.File(path):
        assert read_chains(path).draws["theta[1,1]"].shape == (2, 5)


def test_the_draws_of_one_selected_chain_are_not_taken_for_chains(tmp_path):
    arrays = {"posterior/chain": 0, "posterior/draw": np.arange(5), "posterior/theta": THETA[0]}
    with pytest.raises(InputError, match="of chains and draws"):
        read_chains(written(tmp_path / "one.nc", arrays))
