"""What each feature measures, in plain words. A model may have features that are not listed here."""

import re

_GLOSSES = {
    "EgivenF": "how often this source phrase was translated this way",
    "FgivenE": "how often this translation came from this source phrase",
    "LexEgivenF": "how well the source words predict the translated words",
    "LexFgivenE": "how well the translated words predict the source words",
    "Rule": "the number of rules used",
    "Gaps": "the number of gaps that other rules fill",
    "Swap": "parts that change places",
    "UnlinkedF": "source words left without a translation",
    "UnlinkedE": "words added with no source word",
    "Count": "how often training saw the rule",
    "CountF": "how often training saw the source phrase",
    "CountE": "how often training saw the translated phrase",
    "Coherence": "how often these source words were translated as one unit",
    "Samples": "how common the source phrase is in the training text",
    "Support": "how many training examples back the rule",
    "SingletonF": "source phrases with only one training example",
    "SingletonFE": "rules with only one training example",
    "ForcedEgivenF": "how often the training pairs were best explained by translating this phrase this way",
    "ForcedFgivenE": "how often the training pairs were best explained by this source for the translation",
    "Unused": "rules that were never among the best ways to explain a training pair",
    "Sense": "how alike the usual surroundings of the phrase and of its translation are",
    "LanguageModel": "how fluent the wording is",
    "ClassModel": "how usual this sequence of kinds of word is",
    "ContextWords": "how well each word's translation suits the rest of the sentence",
    "ContextPhrase": "how likely these source words are to be one unit here",
    "SwapNear": "how likely the neighbouring words that change places are to do so",
    "SwapMiddle": "how likely words a little apart are to change places",
    "SwapFar": "how likely words far apart are to change places",
    "Distortion": "source words jumped over",
    "Orientation": "how usual this order is for these rules",
    "PreviousMonotone": "how often a phrase keeps its order with the one before",
    "PreviousSwapped": "how often a phrase changes places with the one before",
    "PreviousDiscontinuous": "how often a phrase stands apart from the one before",
    "NextMonotone": "how often a phrase keeps its order with the next",
    "NextSwapped": "how often a phrase changes places with the next",
    "NextDiscontinuous": "how often a phrase stands apart from the next",
    "Correction": "the number of rules learnt from corrections",
    "Term": "terms that no learnt rule covers",
    "WordPenalty": "the length of the translation",
    "Glue": "pieces set side by side with no rule to join them",
    "PassThrough": "words copied because no rule translates them",
    "Resegmented": "a rare word read as several known ones",
    "Romanised": "a word spelt out in Latin letters",
}

_SPARSE_GLOSSES = {"Drop": "“{}” left without a translation", "Add": "“{}” added", "Shape": "rules of the shape {}"}


def gloss(feature: str) -> str:
    """Empty for an unknown feature. `LanguageModel2` is glossed as `LanguageModel`."""
    kind, _, detail = feature.partition(":")
    if kind in _SPARSE_GLOSSES:
        return _SPARSE_GLOSSES[kind].format(detail)
    return _GLOSSES.get(feature) or _GLOSSES.get(re.sub(r"\d+$", "", feature), "")
