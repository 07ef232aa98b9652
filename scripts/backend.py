"""The build backend: scikit-build-core, with ziglang as the compiler where CMake would find none.

`--config-settings target=NAME` builds a wheel for another system. cross.py lists the names.
"""

import os
import shutil
import sys

from scikit_build_core import build as usual
from scikit_build_core.build import (  # noqa: F401 (pip calls these)
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
)

import cross

Settings = dict[str, str | list[str]] | None
ZIGLANG = "ziglang~=0.17.1"


def zig_target(settings: Settings) -> str | None:
    """Windows and macOS always get the build that `make dist` makes; their own compilers are untried."""
    if settings and "target" in settings:
        return str(settings["target"])
    has_compiler = sys.platform == "linux" and shutil.which(os.environ.get("CXX", "c++").split()[0])
    return None if has_compiler else cross.this_machine()


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    return [ZIGLANG] if zig_target(config_settings) else usual.get_requires_for_build_wheel(config_settings)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    settings = {key: value for key, value in (config_settings or {}).items() if key != "target"}
    if name := zig_target(config_settings):
        library = cross.compile_library(name)
        settings |= {
            "wheel.cmake": "false",
            "wheel.platlib": "true",
            "wheel.tags": f"py3-none-{cross.TARGETS[name].tag}",
            f"wheel.force-include.{library}": f"breach/lib/{library.name}",
        }
    return usual.build_wheel(wheel_directory, settings, metadata_directory)
