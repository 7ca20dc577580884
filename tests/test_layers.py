"""The package's shape: what may import what, and what importing it costs."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import symcheck

PACKAGE = Path(symcheck.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))
NAMED = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path for path in MODULES
}
TACTICS = "symcheck.prover.tactics"
ORDER = (
    *("errors", "plurals", "limits", "work", "files", "projects", "workers", "terms", "numeric", "tables", "documents"),
    *("syntax", "elaboration", "kernel", "evaluate", "refuter", "prover", "explain", "checking", "referee", "solvers"),
    *("report", "api", "cli", "pytest_plugin", "__main__", "__init__"),
)


@cache
def parsed(path):
    return ast.parse(path.read_bytes())


def imports(tree):
    """Dotted names, also from inside functions."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "an import is relative"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules_used(path):
    """When it runs: an import for the type checker alone does not count."""
    body = [
        node for node in parsed(path).body if not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test))
    ]
    tree = ast.Module(body, [])
    return {name if name in NAMED else name.rpartition(".")[0] for name in imports(tree)} & NAMED.keys()


def layers_used():
    for path in MODULES:
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports(parsed(path)):
            if name.startswith("symcheck.") and name != "symcheck.__version__":
                yield layer, name.split(".")[1], path


def test_a_package_imports_only_from_those_before_it():
    assert [(path, used) for layer, used, path in layers_used() if ORDER.index(used) > ORDER.index(layer)] == []


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter({name: modules_used(path) for name, path in NAMED.items()}).prepare()


def test_no_tactic_imports_another_and_the_core_imports_none():
    below = {name: path for name, path in NAMED.items() if name.startswith(("symcheck.prover.core", TACTICS))}
    assert [name for name, path in below.items() if any(used.startswith(TACTICS) for used in modules_used(path))] == []


def test_the_evaluator_is_independent_of_the_kernel():
    assert [path for layer, used, path in layers_used() if (layer, used) == ("evaluate", "kernel")] == []


def test_tables_know_nothing_of_terms():
    assert [path for layer, used, path in layers_used() if (layer, used) == ("tables", "terms")] == []


def test_no_module_is_named_like_a_public_function():
    names = {path.stem for path in Path(symcheck.__file__).parent.iterdir()}
    assert names.isdisjoint(symcheck.__all__)


def test_type_checkers_see_the_public_names():
    declared = {name for name in imports(parsed(PACKAGE / "__init__.py")) if name.startswith("symcheck.")}
    assert declared == {f"{getattr(symcheck, name).__module__}.{name}" for name in symcheck.__all__}


def test_help_and_the_plugin_load_no_heavy_library():
    script = "import sys, symcheck.pytest_plugin, symcheck.cli as c; c.main(['-h'], standalone_mode=False); "
    run = subprocess.run([sys.executable, "-c", script + "print(*sys.modules)"], capture_output=True, check=True)
    assert {"numpy", "sympy", "matplotlib", "mpmath", "flint", "rich", "z3"}.isdisjoint(run.stdout.decode().split())
