from collections.abc import Mapping
from dataclasses import dataclass

import param

from core.base import InputError, Pair
from core.network import Network
from dashboard.state.base import OWN, State
from data.readers.networks import Design, read_size
from data.samples.presets import PRESETS, find_preset

USUAL_SIDE, USUAL_MODEL_SIDE = 32, 224
AUTO_OR = "auto,"
"""Before a size: the network's own if it has one, or else this."""
LAST_MAP = ""
"""No layer can have this name. `last` means the same, unless a layer is called that."""


@dataclass(frozen=True)
class OwnModel:
    name: str
    design: Design
    content: bytes
    """Without its weights."""


class NetworkState(State):
    network = param.String("small", label="Network", doc="A preset's name, or a listing of PyTorch layers.")
    size = param.String("auto", label="Input size", doc="N or HxW. Auto is the network's own size, or else 32.")
    layer = param.String(LAST_MAP, label="Layer", doc="The layer in the flat panes, whose recurrence is spelled out.")
    own_model = param.ClassSelector(class_=OwnModel, precedence=-1, doc="Shown if `network` is own.")

    def understood(self, name: str, text: str) -> str:
        if name == "size" and text != "auto":
            read_size(text.removeprefix(AUTO_OR))
        if name == "network":
            if text == OWN and self.own_model is None:
                raise InputError("A link cannot carry a model or so long a listing: ask its sender for the snapshot.")
            return _preset_or_listing(text)
        return super().understood(name, text)

    def implied(self, changes: Mapping[str, str]) -> dict[str, str]:
        """Another network starts on its own size and its last map."""
        is_another = _preset_or_listing(changes.get("network", self.network)) != _preset_or_listing(self.network)
        return super().implied({"size": "auto", "layer": LAST_MAP, **changes} if is_another else changes)

    def size_for(self, design: Design) -> Pair:
        given = self.size.removeprefix(AUTO_OR)
        if self.size.startswith("auto") and design.size:
            return design.size
        if given == "auto":
            given = str(USUAL_MODEL_SIDE if design.listing is None else USUAL_SIDE)
        return design.input_size(given, USUAL_SIDE)

    def layer_in(self, network: Network) -> int:
        index = network.find(self.layer)
        if not index and self.layer not in (LAST_MAP, "last"):
            raise InputError(f"layer cannot be “{self.layer[:40]}”. The network has no layer of that name.")
        return index or network.last_map


def _preset_or_listing(text: str) -> str:
    named = find_preset(text)
    return next((name for name, preset in PRESETS.items() if preset is named or preset.listing == text), text)
