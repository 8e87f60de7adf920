"""What `shiftlens audit` measures, as people would write it in PyTorch: `python audit_in_torch.py WEIGHTS PHOTO…`.

As `audit` does, it measures every layer's effective field; with `--stages` after the photos, only those of five.
With `--export FILE.onnx` in place of the photos, it exports the model instead.
"""

import json
import sys

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import nn


class Block(nn.Module):
    def __init__(self, inputs, width, stride):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(inputs, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = nn.Conv2d(width, width, 3, 1, 1, bias=False), nn.BatchNorm2d(width)
        self.act1, self.act2, self.downsample = nn.ReLU(), nn.ReLU(), nn.Identity()
        if stride > 1:
            self.downsample = nn.Sequential(nn.Conv2d(inputs, width, 1, stride, bias=False), nn.BatchNorm2d(width))

    def forward(self, x):
        return self.act2(self.bn2(self.conv2(self.act1(self.bn1(self.conv1(x))))) + self.downsample(x))


def resnet18(weights):
    net = nn.Sequential()
    net.conv1, net.bn1, net.act1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64), nn.ReLU()
    net.maxpool = nn.MaxPool2d(3, 2, 1)
    for number, (inputs, width) in enumerate([(64, 64), (64, 128), (128, 256), (256, 512)], 1):
        net.add_module(f"layer{number}", nn.Sequential(Block(inputs, width, width // inputs), Block(width, width, 1)))
    net.pool, net.flatten, net.fc = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)
    net.load_state_dict(load_file(weights))
    return net.eval().requires_grad_(False)


def crops_of(path):
    photo = Image.open(path).convert("RGB")
    width, height = (side * 256 // min(photo.size) for side in photo.size)
    top, left = (height - 231) // 2, (width - 231) // 2
    pixels = np.asarray(photo.resize((width, height), Image.BICUBIC))[top : top + 231, left : left + 231]
    x = torch.tensor((pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225], dtype=torch.float32).permute(
        2, 0, 1
    )
    return torch.stack([x[:, down : down + 224, right : right + 224] for down in range(8) for right in range(8)])


def maps_of(net, x):
    maps = {}
    layers = [
        (name, each) for name, each in net.named_modules() if isinstance(each, nn.BatchNorm2d | nn.ReLU | nn.MaxPool2d)
    ]
    hooks = [
        each.register_forward_hook(lambda _, __, out, name=name: maps.update({name: out})) for name, each in layers
    ]
    net(x)
    for hook in hooks:
        hook.remove()
    return maps


def effective(unit_map, x):
    """From 16 random projections of the centre unit."""
    centre = unit_map.shape[2] // 2
    unit = unit_map[0, :, centre, centre]
    grads = (torch.autograd.grad(unit, x, torch.randn_like(unit), retain_graph=True)[0] for _ in range(16))
    energy = sum(each[0].square().sum(0) for each in grads)
    away = (torch.arange(224) - centre * 224 // unit_map.shape[2]).abs()
    within = torch.bincount(torch.maximum(away[:, None], away).ravel(), energy.ravel()).cumsum(0)
    return 2 * int((within < 0.9 * within[-1]).sum()) + 1


def main(weights, *photos):
    net = resnet18(weights)
    if photos[0] == "--export":
        torch.onnx.export(net, (torch.zeros(1, 3, 224, 224),), photos[1])
        return
    stages = ["act1", *(f"layer{number}.1.act2" for number in range(1, 5))] if "--stages" in photos else None
    photos = [each for each in photos if each != "--stages"]
    shares, sizes = [], {}
    with torch.no_grad():
        for path in photos:
            crops = crops_of(path)
            wins = torch.cat([net(batch).argmax(1) for batch in crops.split(16)]).bincount()
            shares.append(float((wins * (wins - 1)).sum()) / (64 * 63))
            for name, (a, b) in maps_of(net, crops[:2]).items():
                change, moved = (b - a).norm() / a.norm(), (b[..., :-1] - a[..., 1:]).norm() / a[..., 1:].norm()
                sizes.setdefault(name, []).append([float(change), float(min(change, moved))])
    x = crops_of(photos[0])[:1].requires_grad_()
    maps = maps_of(net, x)
    fields = {name: effective(maps[name], x) for name in stages or maps}
    layers = {name: np.mean(each, axis=0).tolist() for name, each in sizes.items()}
    print(json.dumps({"consistency": np.mean(shares), "layers": layers, "effective": fields}))


if __name__ == "__main__":
    main(*sys.argv[1:])
