"""What a model folder holds, and whether it is sound, as plain data that JSON can hold."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from hiero.core.arrayfile import ArrayFile, is_array_file
from hiero.grammar import CorpusIndex
from hiero.model.translator import Translator
from hiero.text.files import StrPath


def _files(folder: StrPath) -> list[Path]:
    return [path for path in sorted(Path(folder).rglob("*")) if path.is_file()]


def check_model(folder: StrPath) -> dict[str, int]:
    """Load the model, and verify the checksums of all its binary files. Raise if anything is damaged."""
    translator, binary = Translator(folder), list(filter(is_array_file, _files(folder)))
    for path in binary:
        ArrayFile(path, None).verify()
    return {"files": len(binary), "pairs": len(translator.index or ())}


def _corpus(index: CorpusIndex) -> dict[str, Any]:
    return {
        "pairs": len(index),
        "source_tokens": int((index.aligned.arrays["words"] >= 0).sum()),
        "target_tokens": int((index.aligned.arrays["target"]["word"] >= 0).sum()),
        "source_words": len(index.source_words),
        "target_words": len(index.target_words),
        "rule_limits": asdict(index.limits),
    }


def describe_model(folder: StrPath) -> dict[str, Any]:
    """A model has no list of rules to count, so this tells what they are made from."""
    translator = Translator(folder)
    index, settings = translator.index, asdict(translator.settings)
    return {
        "source_language": translator.source_language,
        "target_language": translator.target_language,
        **(_corpus(index) if index is not None else {"rules": len(translator.parts.grammar or ())}),
        "corrections": sum(len(update.corrections) for update in translator.updates()),
        "weights": settings.pop("weights"),
        "reordering": settings.pop("reordering"),
        "settings": settings,
        "bytes": {path.relative_to(folder).as_posix(): path.stat().st_size for path in _files(folder)},
    }


def model_differences(old: StrPath, new: StrPath) -> dict[str, Any]:
    """The entries of `describe_model` that differ."""

    def flat(folder: StrPath) -> dict[str, Any]:
        items = describe_model(folder).items()
        return {
            f"{name} {key}".strip(): value
            for name, section in items
            for key, value in (section if isinstance(section, dict) else {"": section}).items()
        }

    before, after = flat(old), flat(new)
    pairs = {name: {"old": before.get(name), "new": after.get(name)} for name in before | after}
    return {name: pair for name, pair in pairs.items() if pair["old"] != pair["new"]}
