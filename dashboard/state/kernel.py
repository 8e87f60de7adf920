import param

from core.base import InputError
from dashboard.state.base import State
from data.samples.kernels import read_kernel

MAX_KERNEL_CHARACTERS = 5000


class KernelState(State):
    kernel = param.String("edge", label="Kernel", doc="The weights that every window is multiplied by.")

    def understood(self, name: str, text: str) -> str:
        if name == "kernel" and text != self.declared()[name].default:
            if len(text) > MAX_KERNEL_CHARACTERS:
                raise InputError(f"A kernel may have {MAX_KERNEL_CHARACTERS:,} characters.")
            read_kernel(text)
        return super().understood(name, text)
