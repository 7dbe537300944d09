from hiero.grammar.index import CorpusIndex

def find_instances(
    index: CorpusIndex, runs: list[list[int]], leading_gap: bool, trailing_gap: bool, sample_size: int, scan_limit: int
) -> list[tuple[tuple[int, ...], int, int, int, int]]: ...
