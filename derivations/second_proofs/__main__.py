"""Run all the second proofs."""

from importlib import import_module

for name in ("closest_line", "total_variance", "ellipse", "pearson_line"):
    import_module(name)
