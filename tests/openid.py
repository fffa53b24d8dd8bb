"""An OpenID provider on this machine that vouches for whatever `claims` say."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from joserfc import jwt
from joserfc.jwk import ECKey


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/token":
            claims = {"iss": server.issuer, "iat": int(time.time()), "exp": int(time.time()) + 60} | server.claims
            signed = jwt.encode({"alg": "ES256", "kid": "one"}, claims, server.key)
            answer = {"access_token": "made up", "token_type": "Bearer", "id_token": signed}
        elif self.path == "/keys":
            answer = {"keys": [server.key.as_dict(private=False)]}
        else:
            places = {"issuer": "", "authorization_endpoint": "/ask", "token_endpoint": "/token", "jwks_uri": "/keys"}
            answer = {name: server.issuer + path for name, path in places.items()}
            answer["id_token_signing_alg_values_supported"] = ["ES256"]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET


@contextmanager
def openid_provider():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.issuer = f"http://127.0.0.1:{server.server_port}"
        server.key = ECKey.generate_key(parameters={"kid": "one"})
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
