"""Builds one extension from each .pyx file. All metadata is in pyproject.toml."""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

# Memory view support is compiled once, here, instead of into every extension.
SHARED_RUNTIME = "hiero.core._runtime"
# Without fused multiply-add, scores are the same to the last bit on every processor.
OPTIMISE = ["/O2"] if os.name == "nt" else ["-O3", "-g0", "-ffp-contract=off"]
# See .ci/sanitise.
SANITISE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if os.environ.get("HIERO_SANITISE") else []
if SANITISE:
    OPTIMISE += ["-O1", "-g1", *SANITISE]
FLAGS = [*OPTIMISE, "/std:c++17" if os.name == "nt" else "-std=c++17"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
    "binding": False,
}

if __name__ == "__main__":
    cores = os.cpu_count() or 1
    sources = sorted(path for package in ("hiero", "align", "unk") for path in Path(package).rglob("*.pyx"))
    extensions = [
        Extension(".".join(path.with_suffix("").parts), [path.as_posix()], language="c++", extra_compile_args=FLAGS)
        for path in sources
    ]
    extensions.append(Extension(SHARED_RUNTIME, ["_runtime.c"], extra_compile_args=OPTIMISE))
    setup(
        ext_modules=cythonize(
            extensions,
            build_dir="build",
            nthreads=cores,
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED_RUNTIME,
        ),
        options={"build_ext": {"parallel": cores, "include_dirs": numpy.get_include()}},
    )
