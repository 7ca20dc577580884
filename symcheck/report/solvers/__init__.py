"""The report of a solver's run, and a script that reproduces a finding."""
