import numpy as np
import pytest

from workbench.theme import THEMES


def contrast(*colours):
    """As the Web Content Accessibility Guidelines define it."""
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    light = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]
    return (light.max() + 0.05) / (light.min() + 0.05)


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_and_chains_are_legible(theme):
    for ink in theme.text, theme.muted, theme.accent, theme.good, theme.warning, theme.error:
        assert min(contrast(ink, theme.base), contrast(ink, theme.window)) >= 4.5, ink
    for number in range(1, 41):
        assert contrast(theme.chain_colour(number), theme.base) >= 2.4
