"""Opening a configuration file of any dialect."""

import re
from collections.abc import Mapping

from hiero.formats.config.cdec import read_cdec_ini
from hiero.formats.config.file import ConfigFile
from hiero.formats.config.joshua import read_joshua_config
from hiero.formats.config.moses import read_moses_ini
from hiero.formats.conventions import convention_of
from hiero.formats.recipe import Recipe
from hiero.formats.weights import read_weights
from hiero.text.files import StrPath

_READERS = {"cdec": read_cdec_ini, "moses": read_moses_ini, "joshua": read_joshua_config}


def _dialect_shown(config: ConfigFile) -> str:
    """Unlike their grammars, the three decoders' configurations cannot be mistaken for each other."""
    if any(re.fullmatch(r"\[.*\]", line.text) for line in config.lines):
        return "moses"
    return "joshua" if any(re.match(r"tm\s*=", line.text, re.IGNORECASE) for line in config.lines) else "cdec"


def read_config(
    path: StrPath, dialect: str | None = None, weights_path: StrPath | None = None, encoding: str = "utf-8"
) -> Recipe:
    """Read a cdec.ini, a moses.ini or a Joshua configuration. The weights in `weights_path` override its own."""
    config = ConfigFile(path, encoding)
    shown = _dialect_shown(config)
    if dialect is not None and convention_of(dialect).dialect != shown:
        raise config.error(None, f"this configuration is not in the dialect {dialect}", "Leave --dialect out")
    if not config.lines:
        raise config.error(None, "the configuration is empty", "Check the path")
    weights: Mapping[str, float] | None = None if weights_path is None else read_weights(weights_path, shown, encoding)
    recipe = _READERS[shown](config, weights)
    recipe.notes = config.finish()
    return recipe
