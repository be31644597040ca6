"""Install the programs that tests use: a virtual screen, a pointer, and a spreadsheet to recalculate workbooks."""

import shutil
import sys

from environment import install_debian_packages

DEBIAN_PACKAGE_BY_PROGRAM = {"Xvfb": "xvfb", "xdotool": "xdotool", "soffice": "libreoffice-calc-nogui"}

if __name__ == "__main__":
    missing = [package for program, package in DEBIAN_PACKAGE_BY_PROGRAM.items() if not shutil.which(program)]
    sys.exit(0 if install_debian_packages(missing) else 1)
