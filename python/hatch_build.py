"""Puts the program into the wheel.

GOOS and GOARCH choose the platform. scripts/release.sh also sets TUBULAR_VERSION, and
TUBULAR_STAGE to a folder that holds the program and its licences, ready built.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

CHECKOUT = Path(__file__).resolve().parent.parent

# The program is linked statically, so one wheel serves both of Linux's C libraries.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def go(*arguments: str) -> str:
    if shutil.which("go") is None:
        raise RuntimeError("building tubular needs Go on the PATH; a wheel from a release does not")
    if not (CHECKOUT / "go.mod").is_file():
        raise RuntimeError("build the wheel in a whole checkout of tubular, since it holds the Go program")
    portable = {"CGO_ENABLED": "0", "GOAMD64": "v1", "GOARM64": "v8.0"}
    return subprocess.check_output(["go", *arguments], cwd=CHECKOUT, env=os.environ | portable, text=True)


class Version(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["version"] = os.environ.get("TUBULAR_VERSION", "0.dev0").removeprefix("v")


class Program(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("tubular holds a compiled program, so it cannot be installed as editable")
        target = "/".join(go("env", "GOOS", "GOARCH").split())
        if target not in PLATFORMS:
            raise RuntimeError(f"there is no wheel for {target}, only for {', '.join(PLATFORMS)}")
        self.scratch = tempfile.TemporaryDirectory()
        stage = os.environ.get("TUBULAR_STAGE")
        if stage is None:
            stage = self.scratch.name
            go("build", "-trimpath", "-ldflags=-s -w", "-o", stage, "./cmd/tubular")
            for notice in ("LICENSE", "CREDITS.md"):
                shutil.copy(CHECKOUT / notice, stage)
        build_data["force_include"][stage] = "tubular/program"
        build_data.update(tag=f"py3-none-{PLATFORMS[target]}", pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
