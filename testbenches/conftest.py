"""Orders the tests, and ends the run with one line of totals."""


def pytest_collection_modifyitems(items):
    """The gate-level run takes as long as all the others, so it starts first."""
    items.sort(key=lambda item: item.path.name != "test_gates.py")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        passed, failed, errors = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error")
        )
        reporter.write_line(f"{passed} passed, {failed + errors} failed")
