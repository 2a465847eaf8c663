import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplers.targets.bugs.documents import sort_document

MODEL = "model {\n  # Data are normal\n  for (i in 1:N) {\n y[i] ~ dnorm(mu, 1) }\n  mu ~ dnorm(0, 1)\n}"
DATA, INITS = "list(N = 2,\n y = c(1, 3))", "list(mu = 4)\nlist(mu = 5)"


@pytest.mark.parametrize(
    "text",
    [
        f"{MODEL}\n{DATA}\n{INITS}",
        f"Data on two rats (Smith 1990)\n{MODEL}\nDATA\n{DATA}\nInitial values\n{INITS}\nResults\n node mean\n mu 2.0",
        f"{MODEL}\n# inits\n{INITS}\n# data\n{DATA}".replace("\n", "\r\n"),
        f"{MODEL}\nlist(N = 2)\nlist(y = c(1, 3))\nChain 1: list(mu = 4)\nChain 2: list(mu = 5)",
        f"{MODEL}\nData\nlist(N = 2)\ny[]\tz[,1]\n1\t1e3\n3\tNA\nEND\nThat is all.\n{INITS}".replace(" ", "\xa0"),
        f"{MODEL}\nData\nN <- 2\ny <- c(1, 3)\nInits\nlist(\nlist(mu = 4),\nlist(mu = 5))",
        f"MODEL rats;\n{MODEL[6:]}\n{DATA}\n{INITS}",
        f"{MODEL}\n{DATA} list(mu = 4) Chain 2: list(mu = 5) # or (say) list(mu = 6)",
        f"{MODEL[7:-1]}\n{DATA}\n{INITS}",
        f"data {{ M <- N }}\n{MODEL}\n{DATA}\n{INITS}",
    ],
)
def test_each_way_of_laying_out_a_document_gives_the_same_model(text):
    target = sort_document(text).source().target()
    assert (target.names, target.inits, len(target.model.observed[0])) == (("mu",), ({"mu": 4}, {"mu": 5}), 2)


def test_mistakes_stay_in_their_parts():
    unclosed = sort_document(f"{MODEL[:-1]}\nData\n{DATA[:-1]}\nInits\n{INITS}")
    assert (unclosed.model, unclosed.data, unclosed.inits.split()) == (MODEL[:-2], DATA[:-1], INITS.split())
    early = sort_document(f"{MODEL}\n tau ~ dexp(1) }}\nlist(N = 2), y = c(1, 3))")
    assert (early.model.endswith("\n tau ~ dexp(1) }"), early.data) == (True, "list(N = 2), y = c(1, 3))")


def test_a_comment_about_data_does_not_cut_a_model_without_braces():
    text = "y ~ dnorm(mu, 1)\n# data transformation\nz <- 2"
    assert sort_document(text).model == sort_document(f"{text}\nlist(y = 1)").model == text


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*MODEL.split("\n"), "Data", "Inits", "list(", ")", "y[]", "END", "Words", "list(a = 7)"]))
)
def test_no_list_is_lost_whatever_surrounds_it(lines):
    parts = sort_document("\n".join(lines))
    assert (parts.model + parts.data + parts.inits).count("a = 7") == lines.count("list(a = 7)")
