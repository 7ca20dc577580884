# Files of claims under data/ are inputs of tests, not tests.
collect_ignore_glob = ["data", "*/data"]
