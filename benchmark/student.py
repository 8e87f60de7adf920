"""A visitor without a browser: it says over a real websocket what the page would."""

import json
import re
from base64 import b64encode
from typing import Any, Self

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import WebSocketClientConnection, websocket_connect


class Student:
    def __init__(self, socket: WebSocketClientConnection) -> None:
        self._socket, self._layout, self._count = socket, "", 0
        self.frame: dict[str, str] = {}

    @classmethod
    async def join(cls, url: str, query: str = "") -> Self:
        page = await AsyncHTTPClient(max_clients=200).fetch(f"{url}?{query}")
        token = re.findall(r'"token":"([^"]+)"', page.body.decode())[0]
        request = HTTPRequest(f"ws{url.removeprefix('http').rstrip('/')}/ws")
        student = cls(await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=2**30))
        await student._read()
        await student._write("PULL-DOC-REQ", {})
        root = (await student._read())["doc"]["roots"][0]
        student._layout = root["id"]
        student.frame = json.loads(root["attributes"]["data"]["attributes"]["opening"])["parts"]
        await student._event("document_ready", [])
        await student.send(ready=True)
        await student.hear("answers")
        return student

    @property
    def settings(self) -> dict[str, str]:
        return dict(json.loads(self.frame["settings"]))

    async def send(self, **message: object) -> None:
        await self._event("data_event", [["model", {"id": self._layout}], ["data", json.dumps(message)]])

    async def set(self, **changes: str) -> dict[str, str]:
        """Wait for the answer, and return its problems."""
        self._count += 1
        await self.send(set=changes, number=self._count)
        while (message := await self.hear("answers"))["answers"] != self._count:
            pass
        return dict(message["problems"])

    async def upload(self, kind: str, content: bytes, claimed: int | None = None) -> str | None:
        """Returns what went wrong, if anything."""
        for offset in range(0, len(content), 2**19):
            piece = b64encode(content[offset : offset + 2**19]).decode()
            await self.send(
                upload={"kind": kind, "name": "file", "size": claimed or len(content), "offset": offset, "piece": piece}
            )
            if problem := (await self.hear("received"))["received"]:
                return str(problem)
        return None

    async def hear(self, key: str) -> Any:
        """The next message that has this key."""
        while True:
            for event in (await self._read()).get("events", []):
                message = (
                    json.loads(dict(event["msg_data"]["values"]["entries"])["data"]) if "msg_data" in event else {}
                )
                if "answers" in message:
                    self.frame |= message["parts"]
                if key in message:
                    return message

    def leave(self) -> None:
        self._socket.close()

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
