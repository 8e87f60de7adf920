"""The names that a model's author gave its layers, from the traces that each exporter leaves."""

import re
from collections import Counter
from dataclasses import replace

from onnx import NodeProto

from core.network import Head, Network, Node


def owner(node: NodeProto) -> str | None:
    """Such as `layer2.0.conv1`."""
    scopes = re.findall(r"'([^']*)'", metadata(node).get("pkg.torch.onnx.name_scopes", ""))
    weight = node.input[1] if node.op_type in ("Conv", "ConvTranspose", "Gemm") and len(node.input) > 1 else ""
    if node.name.startswith("/"):  # PyTorch's older exporter: /layer2/layer2.0/conv1/Conv
        name = _dotted(node.name.split("/")[1:-1])
    elif weight.endswith(".weight"):  # before the scope, which is the norm's if one was folded in
        name = weight.removesuffix(".weight")
    elif scopes:  # the present exporter: ['', 'layer2', 'layer2.0', 'layer2.0.conv1', 'conv2d_5']
        name = scopes[-2] if len(scopes) > 1 else ""
    elif keras := re.fullmatch(r"(?:StatefulPartitionedCall/)?[^/]+/([^/]+)/.+", node.name):
        name = keras[1]
    else:
        name = "" if re.fullmatch(rf"node_.*|n?\d*|{re.escape(node.op_type)}[_\d]*", node.name) else node.name
    return tidy(name) or None


def metadata(node: NodeProto) -> dict[str, str]:
    return {entry.key: entry.value for entry in node.metadata_props}


def tidy(name: str) -> str:
    """Fit for a link and a terminal."""
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name[-60:].replace("/", ".")).strip(".")


def _dotted(scopes: list[str]) -> str:
    """A container's child repeats the container's name.

    >>> _dotted(["layer2", "layer2.0", "downsample", "downsample.0"])
    'layer2.0.downsample.0'
    """
    inner = [*scopes[1:], ""]
    return ".".join(scope for scope, child in zip(scopes, inner, strict=False) if not child.startswith(f"{scope}."))


def under_owners_names(network: Network) -> Network:
    """Swap each numbered name with its owner's. An owner of several layers adds their kinds: `layer2.0.add`."""
    nodes = (*network.nodes, *network.flat)
    owners = {node.alias for node in nodes if node.alias}
    parents = {name[:dot] for name in owners for dot, letter in enumerate(name) if letter == "."}
    taken, repeats = {node.name for node in nodes}, Counter[str]()

    def renamed(node: Node) -> Node:
        if not node.alias or node.alias == node.name:
            return replace(node, alias=None)
        name = stem = node.alias
        if name in parents or (name in taken and not name.endswith(f".{node.kind.lower()}")):
            name = stem = f"{node.alias}.{node.kind.lower()}"
        while name in taken or name in parents:
            repeats[stem] += 1
            name = f"{stem}_{repeats[stem] + 1}"
        taken.add(name)
        return replace(node, name=name, alias=node.name)

    spatial, flat = tuple(map(renamed, network.nodes)), tuple(map(renamed, network.flat))
    # A head may not answer to a name that finds a layer.
    heads = (Head(spatial[head.node].name, head.node) if head.name in taken else head for head in network.heads)
    return replace(network, nodes=spatial, flat=flat, heads=tuple(heads))
