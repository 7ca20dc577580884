"""The package's shape: what may import what, and what importing it costs."""

import ast
import subprocess
import sys
from pathlib import Path

import symcheck

PACKAGE = Path(symcheck.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))
ORDER = (
    *("errors", "limits", "work", "files", "projects", "workers", "terms", "numeric", "tables", "documents", "reading"),
    *("kernel", "evaluate", "search", "checking", "solvers", "report", "api", "cli", "pytest_plugin"),
    *("__main__", "__init__"),
)


def imports(path):
    """Dotted names, also from inside functions."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layers_used():
    for path in MODULES:
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports(path):
            if name.startswith("symcheck.") and name != "symcheck.__version__":
                yield layer, name.split(".")[1], path


def test_a_package_imports_only_from_those_before_it():
    assert [(path, used) for layer, used, path in layers_used() if ORDER.index(used) > ORDER.index(layer)] == []


def test_the_evaluator_is_independent_of_the_kernel():
    assert [path for layer, used, path in layers_used() if (layer, used) == ("evaluate", "kernel")] == []


def test_tables_know_nothing_of_terms():
    assert [path for layer, used, path in layers_used() if (layer, used) == ("tables", "terms")] == []


def test_no_module_is_named_like_a_public_function():
    names = {path.parent.name if path.stem == "__init__" else path.stem for path in MODULES}
    assert names.isdisjoint(symcheck.__all__)


def test_type_checkers_see_the_public_names():
    declared = {name for name in imports(PACKAGE / "__init__.py") if name.startswith("symcheck.")}
    assert declared == {f"{getattr(symcheck, name).__module__}.{name}" for name in symcheck.__all__}


def test_help_and_the_plugin_load_no_heavy_library():
    script = "import sys, symcheck.pytest_plugin, symcheck.cli as c; c.main(['-h'], standalone_mode=False); "
    run = subprocess.run([sys.executable, "-c", script + "print(*sys.modules)"], capture_output=True, check=True)
    assert {"numpy", "sympy", "matplotlib", "mpmath", "flint", "rich"}.isdisjoint(run.stdout.decode().split())
