"""How MuseScore is installed on this system. Only the standard library, since set-up reads it before anything else."""

import os
import shutil
import sys
from dataclasses import dataclass

_DOWNLOAD = "download MuseScore Studio from https://musescore.org/download"

# The package manager, and the commands that install MuseScore with it.
_LINUX = {
    "apt-get": ("apt-get update", "apt-get install -y musescore3"),
    "dnf": ("dnf install -y musescore",),
    "pacman": ("pacman -S --noconfirm musescore",),
    "zypper": ("zypper --non-interactive install musescore",),
}
_OTHERS = {
    "darwin": {"brew": ("brew install --cask musescore",)},
    "win32": {"winget": ("winget install --exact --id Musescore.Musescore",)},
}


@dataclass(frozen=True)
class InstallStep:
    # Empty where no package manager can do it.
    commands: tuple[str, ...]

    @property
    def instruction(self) -> str:
        return f"install it with `{' && '.join(self.commands)}`" if self.commands else _DOWNLOAD


def install_step() -> InstallStep:
    managers = _OTHERS.get(sys.platform, _LINUX)
    prefix = "sudo " if managers is _LINUX and os.geteuid() != 0 else ""
    for manager, commands in managers.items():
        if shutil.which(manager):
            return InstallStep(tuple(prefix + command for command in commands))
    return InstallStep(())
