"""Builds a clone of the last commit, removes it, and uses what it installed and its .deb."""

import os
import shutil
from pathlib import Path

from ci.tools.checks.fleet.support import Checks, attempt, main, output_of, query
from ci.tools.program import PROGRAM, ROOT


def install_package(package: Path, root: Path) -> None:
    """Under `root`, but with this machine's packages to meet its dependencies."""
    database = root / "var" / "lib" / "dpkg"
    (database / "updates").mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", database)
    (database / "info").mkdir()
    shutil.copy("/var/lib/dpkg/info/format", database / "info")
    options = (
        f"--root={root}",
        "--force-not-root",
        "--no-triggers",
        "--path-include=*",
        f"--log={root}/log",
    )
    output_of("dpkg", *options, "--install", package, env={"PATH": os.defpath + ":/usr/sbin:/sbin"})


def check_installation(prefix: Path, folder: Path, checks: Checks) -> None:
    folder.mkdir()
    variables = {"PATH": f"{prefix / 'bin'}:{os.defpath}", "HOME": str(folder)}
    suite = prefix / "share" / "irgate" / "suites"
    run = ("irgate", "run", suite, "--no-bench", "--allow=unsupported")
    checks.outcome(attempt(*run, cwd=folder, env=variables), 0, [], "  runs the built-in suite")
    [(passed,)] = query(folder / "irgate.db", "SELECT count(*) FROM results WHERE status = 'pass'")
    checks.claim(passed > 100, f"  in which {passed} cases pass")
    done = attempt("irgate", "report", "--output-dir=site", cwd=folder, env=variables)
    checks.claim((folder / "site" / "index.html").exists(), "  writes the dashboard", [done.stdout])

    def backends(home: Path) -> list[str]:
        return sorted(path.name for path in (home / "backends").glob("*.so"))

    checks.claim(
        backends(prefix / "lib" / "irgate") == backends(PROGRAM.parent), "  has each backend"
    )
    has_header = (prefix / "include" / "irgate" / "backend.h").exists()
    checks.claim(has_header and any(prefix.glob("share/cmake/irgate/*")), "  has the header")
    [page] = prefix.glob("share/man/man1/irgate.1*")
    manual = attempt("man", "--warnings", "--local-file", page, env={"MANWIDTH": "100"})
    manual.returncode |= "warning:" in manual.stdout
    checks.outcome(manual, 0, ["irgate history merge", "--shard I/N"], "  has a man page")


def test(folder: Path, checks: Checks) -> None:
    runner = folder / "runner"
    runner.mkdir()
    # Not the usual PATH, which has an irgate, but the rest, which apt and the compiler may need.
    variables = {**os.environ, "RUNNER_TEMP": str(runner), "GITHUB_PATH": str(folder / "path")}
    variables["PATH"] = os.pathsep.join(
        each for each in os.get_exec_path() if not (Path(each) / "irgate").exists()
    )
    output_of(ROOT / "ci" / "github" / "install", ROOT.as_uri(), env=variables)
    source = runner / "irgate-source"
    output_of("cpack", "-B", folder / "packages", cwd=source / "build")
    shutil.rmtree(source)

    print("The build of a clone, installed and then moved:")
    prefix = Path((folder / "path").read_text().strip()).parent.rename(folder / "moved here")
    check_installation(prefix, folder / "first", checks)

    [package] = (folder / "packages").glob("*.deb")
    print(
        f"{package.name}, which depends on {output_of('dpkg-deb', '--field', package, 'Depends')}:"
    )
    install_package(package, folder / "root")
    check_installation(folder / "root" / "usr", folder / "second", checks)


if __name__ == "__main__":
    main(test)
