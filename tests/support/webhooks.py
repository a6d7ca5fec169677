"""A loopback server that stands in for chat services."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Webhooks:
    def __init__(self):
        self.posts, self.is_down, self.answer = [], False, b"ok"
        hooks = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if not (is_down := hooks.is_down):
                    hooks.posts.append((self.path.strip("/"), body))
                self.send_response(503 if is_down else 200)
                self.end_headers()
                self.wfile.write(hooks.answer)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def lines(self, path):
        """Of every message to a json:// URL, less its stamp."""
        return [line for to, body in self.posts if to == path for line in body["message"].splitlines()[:-1]]
