"""Install the virtual screen and the pointer with which one test works the real window."""

import shutil
import sys

from environment import install_debian_packages

DEBIAN_PACKAGE_BY_PROGRAM = {"Xvfb": "xvfb", "xdotool": "xdotool"}

if __name__ == "__main__":
    missing = [package for program, package in DEBIAN_PACKAGE_BY_PROGRAM.items() if not shutil.which(program)]
    sys.exit(0 if install_debian_packages(missing) else 1)
