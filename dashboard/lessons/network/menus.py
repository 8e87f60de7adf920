"""What the network lesson's controls offer."""

from dataclasses import replace

from dashboard.frame.scene import Option, Setting
from dashboard.lessons.network.study import Geometry
from dashboard.report.layers import along_axes, title
from dashboard.state import OWN
from dashboard.state.network import AUTO_OR, LAST_MAP, USUAL_SIDE, OwnModel
from data.samples.presets import PRESETS

MOST_REMARKS = 4


def network_setting(setting: Setting, network: str, model: OwnModel | None, geometry: Geometry) -> Setting:
    remarks = [*geometry.survey.reading.notes, *geometry.survey.reading.problems]
    if (left_out := len(remarks) - MOST_REMARKS) > 1:
        remarks[MOST_REMARKS:] = [f"And {left_out} more."]
    setting = replace(setting, remarks=remarks)
    options = [Option(name, preset.title) for name, preset in PRESETS.items()]
    if model:
        options.append(Option(OWN, f"Your model: {model.name}"))
    if network in PRESETS or network == OWN:
        return replace(setting, options=options, text="" if network == OWN else PRESETS[network].listing)
    return replace(setting, options=[*options, Option(network, "Your listing")], own="Your listing")


def size_setting(setting: Setting, size: str, geometry: Geometry) -> Setting:
    """A size that nobody typed gives way to that of the next listing, if it has one."""
    shown = along_axes(geometry.network, geometry.stages[0].size).replace("×", "x")
    automatic = "auto" if shown == str(USUAL_SIDE) else AUTO_OR + shown
    return replace(setting, text=shown, untouched=automatic if size.startswith("auto") else size)


def layer_options(setting: Setting, layer: str, geometry: Geometry) -> Setting:
    """The chosen layer is listed under whichever of its names the setting has."""
    network = geometry.network
    heads = {i: name for name, i in network.heads if len(network.heads) > 1}
    labels = {LAST_MAP: "The last map"}
    for i, node in enumerate(network.nodes[1:], 1):
        head = "" if i not in heads else ", a head" if heads[i] == node.name else f", head {heads[i]}"
        labels[node.name] = title(node) + head
    index = network.find(layer)
    usual = LAST_MAP if index is None else network.nodes[index].name
    return replace(setting, options=[Option(layer if name == usual else name, label) for name, label in labels.items()])
