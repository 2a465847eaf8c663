import pytest

from samplers.project import Project
from samplers.targets.source import Source, Text
from workbench.files import opening

MEAN = "model { for (i in 1:2) { y[i] ~ dnorm(mu, 1) }\n mu ~ dnorm(0, 1) }"
WALK = "model { y[1] ~ dnorm(0, 1)\n y[2] ~ dnorm(a * y[1], 1)\n a ~ dnorm(0, 1) }"
Y = "list(y = c(1, 2))"


@pytest.mark.parametrize(
    ("model", "had", "files", "news"),
    [
        (MEAN, "", {"y.txt": Y, "start.txt": "list(mu = 1)"}, "Data: y.txt. Inits: start.txt."),
        (MEAN, "", {"a.R": "mu <- 1", "b.json": '{"mu": 2}', "y.txt": Y}, "Data: y.txt. Inits: a.R, b.json."),
        (MEAN, "", {"y.txt": Y, "more-data.txt": "list(mu = 1)"}, "Data: more-data.txt, y.txt."),
        (MEAN, Y, {"chain1.txt": "list(mu = 1)"}, "Data: old. Inits: chain1.txt."),
        (WALK, "", {"y.txt": Y}, "Data: y.txt."),
        (WALK, Y, {"new.txt": "list(y = c(3, 4))"}, "Data: new.txt."),
    ],
)
def test_inits_are_told_from_data_whatever_their_files_are_called(tmp_path, model, had, files, news):
    for name, text in (files if had else {**files, "m.bug": model}).items():
        (tmp_path / name).write_text(text)
    current = Project(Source(model=model, data=(Text("old", had),))) if had else Project()
    assert opening.read([*tmp_path.iterdir()], current, lambda done: None).news == news
