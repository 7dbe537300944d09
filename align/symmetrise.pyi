from hiero.core.ragged import Ragged

LAST_POSITION: int
HEURISTICS: tuple[str, ...]

def check_heuristic(heuristic: str) -> None: ...
def symmetrise(forward: Ragged, reverse: Ragged, heuristic: str = "grow-diag-final-and") -> Ragged: ...
