import os

# Files of claims under data/ are inputs of tests, not tests.
collect_ignore_glob = ["data", "*/data"]

# As pyproject.toml does in this process: an internal error fails the test, also in the commands that it starts.
os.environ["PYTHONWARNINGS"] = "error:internal error"
