# Copy this to .github/workflows/, and put the address of symcheck's repository in SYMCHECK.
name: symcheck
on: [push, pull_request]
permissions:
  contents: read
env:
  SYMCHECK: git+URL@REVISION
jobs:
  formulas:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$SYMCHECK"
      - run: symcheck check . --format github
