"""A visitor without a browser: it says over a real websocket what the page would for its first figure."""

import json
import re
from base64 import b64encode
from itertools import count
from typing import Any, Self
from urllib.parse import parse_qsl

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import WebSocketClientConnection, websocket_connect


class Student:
    def __init__(self, socket: WebSocketClientConnection) -> None:
        self._socket, self._layout, self._ids = socket, "", map(str, count())
        self._root = ""
        self._parts: dict[str, str] = {}
        self.heard: list[str] = []
        """The type of each message so far."""

    @classmethod
    async def join(cls, url: str, query: str = "", wait: bool = True) -> Self:
        page = await AsyncHTTPClient(max_clients=200).fetch(f"{url}?{query}", request_timeout=120)
        token = re.findall(r'"token":"([^"]+)"', page.body.decode())[0]
        request = HTTPRequest(f"ws{url.removeprefix('http').rstrip('/')}/ws")
        student = cls(await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=2**30))
        await student._read()
        await student._write("PULL-DOC-REQ", {})
        student._layout = (await student._read())["doc"]["roots"][0]["id"]
        await student._event("document_ready", [])
        change = student._change({name: value for name, value in parse_qsl(query) if name != "lesson"})
        await student.send("Hello", changes=[change])
        if wait:
            await student._answer_to(change)
        return student

    def part(self, *path: str) -> Any:
        """Of the last frame."""
        value = json.loads(self._parts[self._root])
        for name in path:
            value = value[name]
            if isinstance(value, dict) and "$part" in value:
                value = json.loads(self._parts[value["$part"]])
        return value

    def whole(self, part: str | None = None) -> Any:
        """The last frame, with its parts in place."""
        return json.loads(
            self._parts[part or self._root],
            object_hook=lambda each: self.whole(each["$part"]) if "$part" in each else each,
        )

    async def send(self, kind: str, /, **members: object) -> None:
        await self._event(
            "data_event", [["model", {"id": self._layout}], ["data", json.dumps([0, {**members, "type": kind}])]]
        )

    async def set(self, own: object = None, wait: bool = True, **settings: str) -> dict[str, str]:
        """Returns the answer's problems."""
        change = self._change(settings, own)
        await self.send("Change", **change)
        return await self._answer_to(change) if wait else {}

    async def upload(self, kind: str, content: bytes, claimed: int | None = None) -> str | None:
        """Returns what went wrong, if anything."""
        offer = next(self._ids)
        await self.send("Offer", id=offer, kind=kind, name="file", size=claimed or len(content))
        while (message := await self.hear("Wanted", "Received", "Failed"))["type"] == "Wanted":
            await self.send("Piece", id=offer, content=b64encode(content[message["start"] : message["stop"]]).decode())
        if message["type"] == "Failed":
            return str(message["problem"])
        return next(iter((await self.set({kind: message["file"]}, **message["settings"])).values()), None)

    async def export(self) -> str:
        await self.send("Export", id=next(self._ids), view={})
        return str((await self.hear("Exported", "Failed"))["page"])

    async def hear(self, *kinds: str) -> Any:
        """The next message of one of these types."""
        while True:
            for event in (await self._read()).get("events", []):
                if "msg_data" in event:
                    _, message = json.loads(dict(event["msg_data"]["values"]["entries"])["data"])
                    self.heard.append(message["type"])
                    if message["type"] == "Shown":
                        self._root, parts = message["frame"]["root"], message["frame"]["parts"]
                        self._parts = {name: text or self._parts[name] for name, text in parts.items()}
                    if message["type"] in kinds:
                        return message

    def leave(self) -> None:
        self._socket.close()

    def _change(self, settings: dict[str, str], own: object = None) -> dict[str, object]:
        return {"type": "Change", "id": next(self._ids), "settings": settings, "own": own, "foreseen": False}

    async def _answer_to(self, change: dict[str, object]) -> dict[str, str]:
        while change["id"] not in (message := await self.hear("Shown"))["answers"]:
            pass
        return dict(message["problems"])

    async def _event(self, name: str, entries: list[object]) -> None:
        data = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        await self._write(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}]}
        )

    async def _write(self, kind: str, content: object) -> None:
        if self._socket.protocol:
            self._socket.protocol.set_nodelay(True)
        for fragment in ({"msgid": "0", "msgtype": kind}, {}, content):
            await self._socket.write_message(json.dumps(fragment))

    async def _read(self) -> Any:
        header = json.loads(await self._fragment())
        fragments = [await self._fragment() for _ in range(2 + 2 * header.get("num_buffers", 0))]
        return json.loads(fragments[1])

    async def _fragment(self) -> str | bytes:
        if (fragment := await self._socket.read_message()) is None:
            raise ConnectionError("the server closed the websocket")
        return fragment
