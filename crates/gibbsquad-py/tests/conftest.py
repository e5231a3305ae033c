import os
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest

import gibbsquad


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def ctrl_c():
    # A background job inherits an ignored SIGINT, and the interrupt tests would wait for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def binary():
    def run(*arguments, check=True):
        command = [os.environ["GIBBSQUAD"], *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=check)

    return run


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"mu": rng.normal(size=1000), "sigma": rng.lognormal(0, 0.3, size=1000)})


@pytest.fixture
def nodes(frame):
    return gibbsquad.thin(frame, 20)
