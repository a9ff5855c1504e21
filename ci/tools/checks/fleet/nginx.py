"""An nginx on loopback that serves one folder well, and in each way badly."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from string import Template

from ci.tools.checks.fleet.support import free_ports, listening_addresses, output_of, wait_until

SECRET = "s3cr3t"

CONFIGURATION = Template("""
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  log_format brief escape=none
    '$server_port $uri $status range=$http_range token=$http_private_token $request_body';
  access_log access.log brief;
  server {
    listen 127.0.0.1:$main;
    listen 127.0.0.1:$mirror;
    listen 127.0.0.1:$tls ssl;
    ssl_certificate certificate.pem;
    ssl_certificate_key key.pem;
    root www;
    location /stalls/ { alias www/; max_ranges 0; limit_rate_after 256k; limit_rate 1; }
    location /stalls_once/ {
      alias www/;
      limit_rate_after 256k;
      if ($http_range = "") { set $limit_rate 1; }
    }
    location /no_ranges/ { alias www/; max_ranges 0; }
    location /busy/ { return 503; }
    location /private/ { alias www/; if ($http_private_token != "$secret") { return 403; } }
    location ~ ^/moved/(.*) { return 302 http://127.0.0.1:$mirror/$1?signature=$secret; }
    # nginx reads a request's body only to pass it on.
    location /hook/ { proxy_pass http://127.0.0.1:$mirror/ok; }
    location /ok { access_log off; return 200 ok; }
  }
  server {
    listen 127.0.0.1:$proxy;
    location / { proxy_pass http://127.0.0.1:$mirror; }
  }
}
""")


class Nginx:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = folder / "www"
        self.files.mkdir(parents=True)
        self.certificate = folder / "certificate.pem"
        self.ports = dict(zip(("main", "mirror", "tls", "proxy"), free_ports(4), strict=True))
        (folder / "nginx.conf").write_text(CONFIGURATION.safe_substitute(self.ports, secret=SECRET))
        make_certificate = (
            "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out certificate.pem "
            "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        )
        output_of(*make_certificate.split(), cwd=folder)
        self.start()

    def start(self) -> None:
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
        command = [program, "-p", str(self.folder), "-c", "nginx.conf", "-e", "stderr"]
        with (self.folder / "error.log").open("a") as log:
            self.process = subprocess.Popen(command, stderr=log)
        wait_until(
            lambda: self.process.poll() is not None or len(self.addresses()) == len(self.ports),
            "nginx listens",
        )
        if self.process.returncode is not None:
            raise RuntimeError((self.folder / "error.log").read_text())

    def close(self) -> None:
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()

    def addresses(self) -> list[str]:
        return listening_addresses(self.process.pid)

    def url(self, path: str, port: str = "main") -> str:
        return f"http{'s' if port == 'tls' else ''}://127.0.0.1:{self.ports[port]}/{path}"

    def await_request(self, part: str) -> str:
        """What follows `part` in its last line of the log, which nginx writes after it answers."""
        log = self.folder / "access.log"
        wait_until(lambda: part in log.read_text(), f"nginx logs {part}")
        return log.read_text().rpartition(part)[2].partition("\n")[0]
