"""A small OpenID Connect provider on loopback. It signs in whoever `claims` describes, without asking."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(parameters={"kid": "only"})
        self.claims = {}

    def secrets(self, allowed, app_url="http://127.0.0.1:{port}"):
        return f"""
            [auth]
            allowed_emails = {json.dumps(allowed)}
            redirect_uri = "{app_url}/oauth2callback"
            cookie_secret = "{"0123456789abcdef" * 4}"
            trusted_issuer = "{self.url}"
            client_id = "app"
            client_secret = "client secret"
            server_metadata_url = "{self.url}/metadata"
        """


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        yield provider
        provider.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, url = urlsplit(self.path), self.server.url
        if address.path == "/authorize":
            query = dict(parse_qsl(address.query))
            answer = urlencode({"code": query["nonce"], "state": query["state"]})
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?{answer}")
            self.end_headers()
        elif address.path == "/keys":
            self._send({"keys": [self.server.key.as_dict(private=False)]})
        else:
            endpoints = {"authorization_endpoint": f"{url}/authorize", "token_endpoint": f"{url}/token"}
            self._send({"issuer": url, "jwks_uri": f"{url}/keys", **endpoints})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        now = int(time.time())
        claims = {"iss": self.server.url, "aud": "app", "sub": "1", "iat": now, "exp": now + 600}
        claims |= {"nonce": form["code"], **self.server.claims}
        token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, self.server.key)
        self._send({"access_token": "unused", "token_type": "Bearer", "id_token": token})

    def _send(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_arguments):
        pass
