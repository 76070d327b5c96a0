"""A small OpenID Connect provider on loopback, which checks its client and can be made to lie."""

import base64
import hashlib
import secrets
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlencode

from flask import Flask, abort, redirect, request
from joserfc import jwt
from joserfc.jwk import ECKey
from werkzeug.serving import make_server

CLIENT, SECRET = "trueup", "a-client-secret"


def new_key():
    return ECKey.generate_key("P-256", {"kid": "one"})


@dataclass
class Provider:
    issuer: str = ""
    claims: dict = field(default_factory=dict)  # for the ID token of whoever comes next
    userinfo: dict = field(default_factory=dict)
    signs_with: ECKey | None = None  # in place of the key that it publishes


def _application(provider):
    app, key, grants = Flask(__name__), new_key(), {}

    @app.get("/.well-known/openid-configuration")
    def discovery():
        paths = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
        return {name: f"{provider.issuer}/{name}" for name in paths} | {
            "issuer": provider.issuer,
            "id_token_signing_alg_values_supported": ["ES256"],
        }

    @app.get("/jwks_uri")
    def keys():
        return {"keys": [key.as_dict(private=False)]}

    @app.route("/authorization_endpoint", methods=["GET", "POST"])
    def authorize():
        if request.method == "GET":
            return "<form method=post><button>Continue</button></form>"
        grants[code := secrets.token_hex()] = asked = request.args
        back = urlencode({"code": code, "state": asked["state"]})
        return redirect(f"{asked['redirect_uri']}?{back}")

    @app.post("/token_endpoint")
    def token():
        asked, client = grants.pop(request.form["code"]), request.authorization
        digest = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        proven = base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
        same_place = request.form["redirect_uri"] == asked["redirect_uri"]
        if not (proven and same_place and (client.username, client.password) == (CLIENT, SECRET)):
            abort(401)
        at = int(time.time())
        claims = {"iss": provider.issuer, "aud": CLIENT, "sub": "1", "iat": at, "exp": at + 600}
        claims |= {"nonce": asked["nonce"], **provider.claims}
        signed = jwt.encode({"alg": "ES256", "kid": "one"}, claims, provider.signs_with or key)
        return {"access_token": "opaque", "token_type": "Bearer", "id_token": signed}

    @app.get("/userinfo_endpoint")
    def userinfo():
        return {"sub": "1", **provider.userinfo}

    return app


@contextmanager
def run_provider():
    """Under the name localhost, so that to a browser it is another site than 127.0.0.1."""
    provider = Provider()
    server = make_server("127.0.0.1", 0, _application(provider), threaded=True)
    provider.issuer = f"http://localhost:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield provider
    finally:
        server.shutdown()
        server.server_close()
