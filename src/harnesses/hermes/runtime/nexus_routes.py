"""Finds things in Hermes, whose modules move from release to release. Nothing here may stop it from starting."""

import contextlib
import functools
import importlib
import sys


def enter_checkout(root):
    """Does what the launcher of a git install does: its Python may know neither Hermes nor its dependencies."""
    if root:
        sys.path.insert(0, root)
        with contextlib.suppress(ImportError):
            importlib.import_module("hermes_bootstrap")


def owners(name, *modules):
    """Those of the modules that have the name; at least one."""
    found = []
    for module in modules:
        with contextlib.suppress(ImportError):
            found.append(importlib.import_module(module))
    if found := [module for module in found if hasattr(module, name)]:
        return found
    raise LookupError(f"no {name} in {' or '.join(modules)}")


def find(name, *modules):
    return getattr(owners(name, *modules)[0], name)


def around(owner, name):
    """Replaces owner.name with the decorated function, which gets the original as its first argument."""
    original = getattr(owner, name)

    def replace(wrapper):
        # Hermes reads signatures to decide what to pass.
        setattr(owner, name, functools.wraps(original)(lambda *args, **kwargs: wrapper(original, *args, **kwargs)))

    return replace


@contextlib.contextmanager
def optional(feature, report):
    """If the block fails, Hermes goes on without the feature. losses.ts has the words for each."""
    try:
        yield
    except Exception as error:
        report("nexus.lost", {"feature": feature, "why": str(error)})
