"""Downloads, merging from URLs and notifications, against a real nginx."""

import hashlib
import io
import json
import random
import shutil
import subprocess
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

from ci.tools.checks.fleet.nginx import SECRET, Nginx
from ci.tools.checks.fleet.support import (
    Checks,
    Finished,
    attempt,
    environment,
    main,
    module,
    query,
    wait_until,
    write_suite,
)

LARGE = random.Random(0).randbytes(3 << 20)
IMPATIENT = {"IRGATE_MAX_STALL_SECONDS": "1", "IRGATE_MAX_ATTEMPTS": "1"}


class User:
    """Runs irgate in one folder, with a cache there, and remembers all that it printed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = folder / "cache"
        self.printed = ""
        self.variables = {
            "HOME": str(folder),
            "IRGATE_CACHE_DIR": str(self.cache),
            "IRGATE_FETCH_TOKEN": SECRET,
        }
        folder.mkdir()

    def irgate(self, *words: str, **variables: str) -> Finished:
        done = attempt("irgate", *words, cwd=self.folder, env=self.variables | variables)
        self.printed += done.stdout
        return done

    def start_fetch(self) -> subprocess.Popen[bytes]:
        variables = environment(self.variables | {"IRGATE_MAX_ATTEMPTS": "10"})
        quiet = subprocess.DEVNULL
        command = ["irgate", "fetch", "suite.json"]
        return subprocess.Popen(command, cwd=self.folder, env=variables, stdout=quiet, stderr=quiet)

    def pin(self, url: str, contents: bytes = LARGE, **keys: Any) -> None:
        entry = {"path": "a.mlir", "url": url, "sha256": hashlib.sha256(contents).hexdigest()}
        (self.folder / "suite.json").write_text(json.dumps({"format": 1, "cases": [entry | keys]}))

    def fetch_afresh(self, url: str, **variables: str) -> Finished:
        self.forget()
        self.pin(url)
        return self.irgate("fetch", "suite.json", **variables)

    def forget(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def cached(self) -> list[bytes]:
        return [path.read_bytes() for path in self.cache.glob("downloads/1/files/*")]

    def partial_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.cache.glob("downloads/1/partial/*"))


def check_bad_servers(user: User, server: Nginx, checks: Checks) -> None:
    (server.files / "cut").write_bytes(LARGE[:-1])
    (server.files / "altered").write_bytes(LARGE[:1000] + b"?" + LARGE[1001:])
    for path, variables, message in [
        ("cut", {}, "SHA-256"),
        ("altered", {}, "SHA-256"),
        ("absent", {}, "404"),
        ("private/large", {}, "403"),
        ("busy/large", {"IRGATE_MAX_ATTEMPTS": "2"}, "after 2 attempts: HTTP status 503"),
        ("stalls/large", IMPATIENT, "timed out"),
    ]:
        url = server.url(f"{path}?key={SECRET}").replace("//", f"//me:{SECRET}@")
        checks.outcome(user.fetch_afresh(url, **variables), 2, [message], f"/{path}: {message}")
        checks.claim(not user.cached(), "  and nothing is in the cache")


def check_resuming(user: User, server: Nginx, checks: Checks) -> None:
    def stall(path: str) -> subprocess.Popen[bytes]:
        user.forget()
        user.pin(server.url(path))
        process = user.start_fetch()
        wait_until(lambda: user.partial_bytes() > 200_000, "the download is under way")
        return process

    for path, status in [("large", 206), ("no_ranges/large", 200)]:
        process = stall("stalls/large")
        process.kill()
        process.wait()
        was_kept_out = not user.cached()
        asked = f" /{path} {status} range=bytes={user.partial_bytes()}-"
        user.pin(server.url(path))
        user.irgate("fetch", "suite.json")
        server.await_request(asked)
        checks.claim(was_kept_out and user.cached() == [LARGE], f"after kill -9, {status}: whole")

    process = stall("stalls_once/large")
    server.close()
    server.start()
    is_whole = process.wait() == 0 and user.cached() == [LARGE]
    server.await_request(" /stalls_once/large 206 ")
    checks.claim(is_whole, "a download outlasts a crash of the server")

    (server.files / "wanted").write_bytes(LARGE)
    user.forget()
    user.pin(server.url("wanted"))
    codes = [process.wait() for process in [user.start_fetch() for _ in range(6)]]
    server.await_request(" /wanted ")
    downloads = (server.folder / "access.log").read_text().count(" /wanted ")
    checks.claim(codes == [0] * 6 and downloads == 1, "six processes at once download it once")


def check_routes(user: User, server: Nginx, checks: Checks) -> None:
    for path in ("private/large", "moved/large"):
        user.forget()
        user.pin(server.url(path), headers={"Private-Token": "${IRGATE_FETCH_TOKEN}"})
        checks.outcome(user.irgate("fetch", "suite.json"), 0, [], f"/{path} with a token")
    line = server.await_request(f"{server.ports['mirror']} /large ")
    checks.claim(SECRET not in line, "  which does not follow the redirect to another origin")

    proxy = server.url("", "proxy").replace("//", f"//me:{SECRET}@")
    checks.outcome(user.fetch_afresh(server.url("large"), http_proxy=proxy), 0, [], "by a proxy")
    server.await_request(f"{server.ports['proxy']} /large 200")
    done = user.fetch_afresh(server.url("large"), http_proxy=proxy + " bad", **IMPATIENT)
    checks.outcome(done, 2, ["proxy"], "a malformed proxy is an error")

    secure = server.url("large", "tls")
    checks.outcome(user.fetch_afresh(secure), 2, ["certificate"], "TLS: an unknown certificate")
    trust = {"CURL_CA_BUNDLE": str(server.certificate)}
    checks.outcome(user.fetch_afresh(secure, **trust), 0, [], "TLS: a trusted one")
    done = user.fetch_afresh(server.url("moved/large", "tls"), **trust)
    checks.outcome(done, 2, ["not safe"], "TLS: no redirect to plain HTTP")


def check_archives(user: User, server: Nginx, checks: Checks) -> None:
    def pin_archive(name: str) -> None:
        url = server.url(f"{name}?key={SECRET}")
        user.pin(url, (server.files / name).read_bytes(), path="zoo", unpack=True)

    climber = "../../../../../escaped"  # From where archives are unpacked, to the user's folder.
    with zipfile.ZipFile(server.files / "climbs.zip", "w") as zipped:
        zipped.writestr(climber, "x")
    with tarfile.open(server.files / "links.tar.gz", "w:gz") as tar:
        link = tarfile.TarInfo("out")
        link.type, link.linkname = tarfile.SYMTYPE, str(user.folder)
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo("out/escaped"), io.BytesIO())
    for name in ("climbs.zip", "links.tar.gz"):
        pin_archive(name)
        checks.outcome(user.irgate("fetch", "suite.json"), 2, ["member"], f"{name} is refused")
    strays = [*user.folder.rglob("escaped"), *user.cache.glob("downloads/1/trees/*")]
    checks.claim(not strays, "  and they leave nothing behind", [str(path) for path in strays])

    with zipfile.ZipFile(server.files / "zoo.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("modèles/add.mlir", module("add"))
    pin_archive("zoo.zip")
    run = ("run", "suite.json", "--no-bench", "--json", "run.json")
    checks.outcome(user.irgate(*run, "--offline"), 2, ["offline"], "offline, with an empty cache")
    checks.outcome(user.irgate(*run), 0, ["zoo/modèles/add"], "`run` fetches an archive's cases")
    (server.files / "zoo.zip").unlink()
    checks.outcome(user.irgate(*run, "--offline"), 0, [], "offline, from the cache")


def check_merge(user: User, server: Nginx, checks: Checks) -> None:
    write_suite(user.folder / "ops")
    for shard in (1, 2):
        database = str(server.files / f"{shard}.db")
        user.irgate(
            "run", "ops", "--no-bench", "--branch=main", f"--shard={shard}/2", "--db", database
        )
    header = "--header=Private-Token: ${IRGATE_FETCH_TOKEN}"
    merge = ("history", "merge", "--db=night.db", header, server.url(f"private/1.db?{SECRET}"))
    checks.outcome(user.irgate(*merge, server.url(SECRET)), 2, ["404"], "merge: a missing URL")
    done = user.irgate(*merge, server.url("moved/2.db"))
    checks.outcome(done, 0, ["2 of 2"], "merge: two shards from URLs")
    checks.claim(
        query(user.folder / "night.db", "SELECT count(*) FROM results") == [(5,)], "  whole"
    )


def check_notifications(user: User, server: Nginx, checks: Checks) -> None:
    def gate(path: str) -> Finished:
        reports = ("--json=gate.json", "--junit=gate.xml", "--markdown=gate.md")
        url = server.url(f"{path}/{SECRET}")
        return user.irgate("gate", "--db=night.db", *reports, "--notify", url, **IMPATIENT)

    for code, colour in enumerate(("green", "red")):
        checks.outcome(
            gate("busy"), code, ["not delivered"], f"a failed notification: still {colour}"
        )
        fault = "--backend=cpu=faulty:fault=scale,op=multiply"
        user.irgate("run", "ops", "--no-bench", "--branch=main", "--db=night.db", fault)
    done = gate("hook")
    checks.claim(done.returncode == 1 and "not delivered" not in done.stdout, "one that arrives")
    line = server.await_request(f" /hook/{SECRET} 200 ")
    text = json.loads(line[line.index("{") :])["text"]
    checks.claim("multiply" in text, "  and it names the case", text.splitlines())


def test(folder: Path, checks: Checks) -> None:
    user = User(folder / "user")
    with closing(Nginx(folder / "nginx")) as server:
        is_private = all(address.startswith("127.") for address in server.addresses())
        checks.claim(is_private, "nginx listens on loopback only")
        (server.files / "large").write_bytes(LARGE)
        check_bad_servers(user, server, checks)
        check_resuming(user, server, checks)
        check_routes(user, server, checks)
        check_archives(user, server, checks)
        check_merge(user, server, checks)
        check_notifications(user, server, checks)
    written = [path for path in user.folder.rglob("*") if path.is_file()]
    leaks = [path.name for path in written if SECRET.encode() in path.read_bytes()]
    leaks += [line for line in user.printed.splitlines() if SECRET in line]
    checks.claim(leaks == ["suite.json"], "no secret is in any output, report or database", leaks)


if __name__ == "__main__":
    main(test)
