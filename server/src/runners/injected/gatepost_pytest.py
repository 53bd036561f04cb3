"""Tells the gate what pytest did; see RunEvent in events.ts."""

import collections
import fnmatch
import json
import os

import pytest

HERE = os.path.dirname(__file__)
tests_left = collections.Counter()
compared = {}


def emit(**event):
    with open(os.path.join(HERE, "events.jsonl"), "a", encoding="utf-8") as file:
        file.write(json.dumps(event) + "\n")


def file_of(node):
    return str(getattr(node, "path", None) or node.fspath)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    """Turns coverage on, unless the project has, whose settings and floor then stand."""
    options = early_config.known_args_namespace
    reports = getattr(options, "cov_report", None) or {}
    if str(reports.get("lcov")).startswith(HERE) and not options.cov_source:
        options.cov_source, options.cov_branch, options.cov_fail_under = [True], True, 0
        args += ["--cov", "--cov-branch", "--cov-fail-under=0"]
    yield


def pytest_collection_finish(session):
    tests_left.update(map(file_of, session.items))
    emit(total=len(tests_left))


def pytest_assertrepr_compare(op, left, right):
    compared.clear()
    if op in ("==", "is"):
        compared.update(received=repr(left), expected=repr(right))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    compared.clear()
    yield
    tests_left[file_of(item)] -= 1
    if tests_left[file_of(item)] == 0:
        emit(finished=file_of(item))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped or (report.passed and report.when == "call"):
        name = " > ".join(report.nodeid.split("::")[1:])
        emit(test={"name": name, "file": file_of(item), "isSkipped": report.skipped})


def pytest_exception_interact(node, call, report):
    file = file_of(node)
    lines = [entry.lineno + 1 for entry in call.excinfo.traceback if str(entry.path) == file]
    declared = getattr(node, "location", (None, None))[1]
    message = call.excinfo.exconly(tryshort=True)
    # For a file that does not import, the cause comes after a long traceback.
    causes = [line[1:].strip() for line in message.splitlines() if line.startswith("E ")]
    failure = {
        "name": " > ".join(report.nodeid.split("::")[1:]),
        "file": file,
        "line": lines[-1] if lines else (declared or 0) + 1,
        "message": "\n".join(causes) or message,
    }
    emit(failure=dict(failure, **(compared if call.excinfo.errisinstance(AssertionError) else {})))


def pytest_sessionfinish(session):
    # Finding no test is no failure; the changed lines are then uncovered.
    if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK
    plugin = session.config.pluginmanager.getplugin("_cov")
    cov = getattr(getattr(plugin, "cov_controller", None), "cov", None)
    if cov is None:
        return
    settings = cov.config
    # With a list of sources, a file that the report omits may be outside the list.
    if not (settings.source or settings.source_pkgs or settings.run_include):
        emit(measuredRoot=os.getcwd())
    omitted = (settings.run_omit or []) + (settings.report_omit or [])
    patterns = [glob if glob.startswith("*") else os.path.abspath(glob) for glob in omitted]
    with open(os.path.join(HERE, "request.json"), encoding="utf-8") as request:
        for file in json.load(request)["measure"]:
            if any(fnmatch.fnmatch(file, pattern) for pattern in patterns):
                emit(excluded=file)
