"""The part of LibreTranslate's API that a model of one language pair can answer."""

from functools import partial
from itertools import islice, zip_longest
from typing import Any

from hiero.documents.translating import PassageTranslator
from hiero.model.translator import Translator
from hiero.text.languages import language_code
from hiero.web.fields import MAX_CHARACTERS, Fields
from hiero.web.html_text import HtmlText
from hiero.web.refusal import Refusal
from hiero.web.service import Endpoint, Service

_MOST_ALTERNATIVES = 10
_NAMES = {
    "zh": "Chinese", "lzh": "Classical Chinese", "yue": "Cantonese", "ja": "Japanese", "ko": "Korean", "en": "English",
    "de": "German", "fr": "French", "es": "Spanish", "it": "Italian", "pt": "Portuguese",
    "nl": "Dutch", "ru": "Russian",
}  # fmt: skip


def _language(code: str) -> dict[str, Any]:
    return {"code": code, "name": _NAMES.get(code, code)}


def _detected(translator: Translator, text: str) -> dict[str, Any]:
    """Always the model's source language. The confidence is the share of the text's words that training saw."""
    words = [word for word in translator.text.read(text[:1000]).words if word.isalpha()]
    known = sum(translator.text.sightings(word) > 0 for word in words)
    return {"language": translator.source_language, "confidence": round(100 * known / max(len(words), 1), 1)}


def _check_languages(translator: Translator, source: str, target: str) -> None:
    ours = translator.source_language, translator.target_language
    if (ours[0] if source == "auto" else language_code(source), language_code(target)) != ours:
        raise Refusal(400, f"This server translates from {ours[0]} to {ours[1]}, not from {source} to {target}.")


def _versions(translator: Translator, alternatives: int, line: str) -> list[str]:
    """The line's translation, then the alternatives."""
    result = translator.detail(line)
    if not alternatives:
        return [result.text]
    decoded = translator.detail(line, memory=False) if any(result.stored) else result
    texts = dict.fromkeys(other.text for other in (result, decoded, *decoded.alternatives(alternatives)))
    return list(texts)[: alternatives + 1]


async def _translate_plain(service: Service, texts: list[str], alternatives: int) -> list[list[str]]:
    """The versions of each text. In its nth, each line has its own nth, or else its first."""
    split = [text.split("\n") for text in texts]
    work = partial(_versions, service.translator, alternatives)
    done = iter(await service.workers.map(work, [line for lines in split for line in lines]))
    by_text = [list(islice(done, len(lines))) for lines in split]
    return [
        ["\n".join(line or own[0] for line, own in zip(row, lines, strict=True)) for row in zip_longest(*lines)]
        for lines in by_text
    ]


async def _translate_html(service: Service, texts: list[str]) -> list[list[str]]:
    pages = await service.workers.map(HtmlText, texts)
    runs = [run for page in pages for run in page.runs]
    translator = PassageTranslator(service.translator, None)
    done = iter(await service.workers.map(lambda run: run.translated(translator), runs))
    return [[page.filled(done)] for page in pages]


async def translate(service: Service, fields: Fields) -> dict[str, Any]:
    texts, source, form = fields.texts("q"), fields.text("source", longest=50), fields.text("format", "") or "text"
    alternatives = fields.number("alternatives", _MOST_ALTERNATIVES)
    _check_languages(service.translator, source, fields.text("target", longest=50))
    if form not in ("text", "html"):
        raise Refusal(400, "The parameter format must be text or html.")
    work = _translate_plain(service, texts, alternatives) if form == "text" else _translate_html(service, texts)
    versions = await work
    answer: dict[str, list[Any]] = {"translatedText": [found[0] for found in versions]}
    if alternatives:
        answer["alternatives"] = [found[1:] for found in versions]
    if source == "auto":
        answer["detectedLanguage"] = await service.workers.map(partial(_detected, service.translator), texts)
    return answer if fields.is_list("q") else {name: values[0] for name, values in answer.items()}


async def detect(service: Service, fields: Fields) -> list[dict[str, Any]]:
    return await service.workers.map(partial(_detected, service.translator), [" ".join(fields.texts("q"))])


async def languages(service: Service, fields: Fields) -> list[dict[str, Any]]:
    source, target = service.translator.source_language, service.translator.target_language
    return [_language(code) | {"targets": [target] * (code == source)} for code in dict.fromkeys((source, target))]


async def settings(service: Service, fields: Fields) -> dict[str, Any]:
    source, target = service.translator.source_language, service.translator.target_language
    return {
        "language": {"source": _language(source), "target": _language(target)},
        "charLimit": MAX_CHARACTERS,
        "apiKeys": service.access.key is not None,
        "keyRequired": service.access.key is not None,
        "suggestions": False,
        "filesTranslation": False,
        "supportedFilesFormat": [],
        "readOnly": service.read_only,
    }


async def health(service: Service, fields: Fields) -> dict[str, str]:
    return {"status": "ok"}


ENDPOINTS = (
    Endpoint("POST", "/translate", translate),
    Endpoint("POST", "/detect", detect),
    # LibreTranslate's clients ask for these without their key.
    Endpoint("GET", "/languages", languages, needs_key=False),
    Endpoint("GET", "/frontend/settings", settings, needs_key=False),
    Endpoint("GET", "/health", health, needs_key=False),
)
