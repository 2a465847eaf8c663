"""CmdStan's and RStan's CSV."""

import math
import re

from samplers.errors import InputError
from samplers.formats.delimited.header import Header
from samplers.formats.layout import Format, Layout

STAN = Format("Stan CSV")
_SETTING = re.compile(r"#\s*(\w+)\s*=\s*([^\s,;]*)")
_NOT_SAMPLERS = {"bfgs", "lbfgs", "newton", "meanfield", "fullrank"}


def layout(header: Header) -> Layout | None:
    found = (_SETTING.match(line) for line in reversed(header.preamble))
    settings = {match[1]: match[2] for match in found if match}
    if "stan_version_major" not in settings and not (settings and header.names[0] == "lp__"):
        return None
    _require_chain(header, settings)
    thin = max(_count(header, settings, "thin"), 1)
    fixed = "fixed_param" in (settings.get("algorithm", "").lower(), settings.get("sampler_t", "").lower())
    saved = settings.get("save_warmup", "").lower() in ("1", "true") and not fixed
    warmup = _count(header, settings, "num_warmup" if "num_warmup" in settings else "warmup") if saved else 0
    names = tuple(re.sub(r"(\.\d+)+\b", _bracketed, name) for name in header.names)
    model = settings.get("model", "")
    return Layout(STAN, names, thin=thin, warmup=math.ceil(warmup / thin), ends_every_line=True, model=model)


def _require_chain(header: Header, settings: dict[str, str]) -> None:
    method, algorithm = settings.get("method", "sample"), settings.get("algorithm", "").lower()
    if not method.startswith(("sampl", "generate")):
        made_by = f"{method} method"
    elif algorithm in _NOT_SAMPLERS:
        made_by = f"{algorithm} algorithm"
    elif "log_g__" in header.names or any("Point Estimate" in line for line in header.preamble):
        made_by = "optimiser or variational method"
    else:
        return
    raise InputError(f"{header.path} comes from Stan's {made_by}, so it is not a Markov chain. Use method=sample.")


def _count(header: Header, settings: dict[str, str], key: str) -> int:
    text = settings.get(key, "0")
    if not re.fullmatch(r"[0-9]{1,12}", text):
        raise InputError(f"{header.path} gives {key} as {text!r}, which is not a whole number.")
    return int(text)


def _bracketed(indices: re.Match[str]) -> str:
    return f"[{indices[0][1:].replace('.', ',')}]"
