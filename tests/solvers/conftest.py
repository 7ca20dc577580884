import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def zoo_file():
    return Path(__file__).with_name("zoo.py")


@pytest.fixture
def run_script():
    """Runs a reproducer in a new process, where symcheck cannot be imported."""

    def run(script):
        guarded = "import sys; sys.modules['symcheck'] = None\n" + script
        return subprocess.run([sys.executable, "-c", guarded], capture_output=True, text=True, timeout=60)

    return run
