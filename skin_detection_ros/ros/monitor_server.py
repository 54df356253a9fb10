"""The monitor's web server. It can change protective settings, so it rejects other origins."""

import asyncio
import hmac
import ipaddress
import socket
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import cv2
from aiohttp import web

from ..errors import InputError
from ..io.encodings import decode_color
from ..io.parameter_files import parameter_file
from ..settings import SPECS, allowed_values

if TYPE_CHECKING:
    from .monitor import Monitor

_PAGE = Path(__file__).with_name("monitor_page")
_MIN_TOKEN, _WIDEST, _COOKIE = 16, 1280, "skin_detection_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return None


class MonitorServer:
    def __init__(self, node: "Monitor", host: str, port: int, token: str) -> None:
        self._node, self._token, own = node, token, _address(host)
        if (token or not (own and own.is_loopback)) and len(token) < _MIN_TOKEN:
            raise InputError(
                f"The monitor needs a token of at least {_MIN_TOKEN} characters to listen beyond "
                "loopback. Make one with `openssl rand -hex 16`."
            )
        self._names = {
            name.lower() for name in (host, socket.gethostname(), f"{socket.gethostname()}.local")
        }
        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except (OSError, OverflowError) as error:
            raise InputError(
                f"The monitor can't listen: {error}. Set another port or host."
            ) from error
        shown = (
            socket.gethostname()
            if not own or own.is_unspecified
            else f"[{host}]"
            if ":" in host
            else host
        )
        self.address = f"http://{shown}:{listener.getsockname()[1]}/" + "?token=TOKEN" * bool(token)
        app = web.Application(middlewares=[self._guard])
        app.add_routes(
            [
                web.get("/", self._file),
                web.get("/{name:monitor.(?:js|css)}", self._file),
                web.get("/overlay.jpg", self._overlay),
                web.get("/state", self._state),
                web.get("/settings", self._settings),
                web.post("/settings", self._change),
                web.post("/reference", self._capture),
                web.get("/hand.yaml", self._download),
            ]
        )
        options = {"sock": listener, "print": None, "handle_signals": False, "access_log": None}
        threading.Thread(target=web.run_app, args=[app], kwargs=options, daemon=True).start()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Any) -> web.StreamResponse:
        """Check Host against DNS rebinding, Origin against cross-site requests, and the token."""
        name, headers = (request.url.host or "").lower(), request.headers
        address = _address(name)
        is_ours = (
            (address or name in self._names) if self._token else address and address.is_loopback
        )
        if not is_ours:
            raise web.HTTPForbidden(text="Open the monitor by its own address.")
        is_foreign = headers.get("Origin", f"http://{request.host}") != f"http://{request.host}"
        is_foreign |= (
            headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
            and request.path != "/"
        )
        if is_foreign or (request.method == "POST" and request.content_type != "application/json"):
            raise web.HTTPForbidden(text="Only the monitor's own page may ask this.")
        given = quote(request.query.get("token", ""), safe="") or request.cookies.get(_COOKIE, "")
        token = quote(self._token, safe="")
        if token and not hmac.compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPUnauthorized(text="Add ?token=... to the address.")
        try:
            response = await handler(request)
        except (InputError, ValueError) as error:
            response = web.json_response({"message": str(error)}, status=400)
        if token and "token" in request.query:
            response.set_cookie(_COOKIE, token, httponly=True, samesite="Strict")
        response.headers.update(_HEADERS)
        return response

    async def _file(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_PAGE / request.match_info.get("name", "index.html"))

    async def _overlay(self, request: web.Request) -> web.Response:
        image = self._node.overlay()
        if image is None:
            return web.Response(status=204)
        return web.Response(body=await asyncio.to_thread(_jpeg, image), content_type="image/jpeg")

    async def _state(self, request: web.Request) -> web.Response:
        return web.json_response(self._node.state())

    async def _settings(self, request: web.Request) -> web.Response:
        values = await self._node.settings()
        controls = [
            {"name": name, "value": values[name], "takes": allowed_values(name), **spec.metadata}
            for name, spec in SPECS.items()
        ]
        return web.json_response(controls)

    async def _change(self, request: web.Request) -> web.Response:
        if not isinstance(values := await request.json(), dict):
            raise InputError("Send an object of names and values.")
        await self._node.change(values)
        return web.json_response({"message": f"{', '.join(values)} is set."})

    async def _capture(self, request: web.Request) -> web.Response:
        return web.json_response({"message": await self._node.capture_reference()})

    async def _download(self, request: web.Request) -> web.Response:
        text = parameter_file("hand_segmentation", await self._node.settings())
        return web.Response(
            text=text, headers={"Content-Disposition": "attachment; filename=hand.yaml"}
        )


def _jpeg(image: Any) -> bytes:
    scale = min(_WIDEST / image.width, 1)
    small = cv2.resize(decode_color(image), None, None, scale, scale)
    return bytes(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1])
