"""Which of the IBM models are trained, and for how many steps each."""

import re

from hiero.core.errors import HieroError

STAGES = ("1", "2", "hmm", "3", "4", "5")
SCHEDULES = {
    "ibm1": "1:5",
    "ibm2": "1:5,2:5",
    "hmm": "1:5,hmm:5",
    "ibm3": "1:5,hmm:5,3:3",
    "ibm4": "1:5,hmm:5,3:3,4:3",
    "ibm5": "1:5,hmm:5,3:3,4:3,5:3",
}
_STEP = re.compile(r"(?:ibm|m)?([1-5]|hmm|h)[:^=]([0-9]{1,3})")


def parse_schedule(schedule: str) -> list[str]:
    """The stage of each step, from `1:5,hmm:5,4:3` or, as papers write it, `1^5 H^5 4^3`."""
    steps: list[str] = []
    for entry in schedule.lower().replace(",", " ").split():
        if not (found := _STEP.fullmatch(entry)):
            raise HieroError(f"Cannot read {entry!r} in the schedule. Write it as in {SCHEDULES['ibm4']}.")
        steps += ["hmm" if found[1] == "h" else found[1]] * int(found[2])
    if steps[:1] != ["1"] or steps != sorted(steps, key=STAGES.index):
        raise HieroError(f"A schedule starts with Model 1 and keeps the order {', '.join(STAGES)}.")
    return steps
