from hiero.text.options import TextOptions

__all__ = ["TextOptions"]
