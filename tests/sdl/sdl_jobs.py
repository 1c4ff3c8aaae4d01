"""What `test_preset` runs in a child process, through SDL3 itself. Everything is bound by SDL's slots."""

from array import array

from examples.sdl3 import gpu
from examples.sdl3.gpu import Gpu, Stage


def _texel(device, usage, red):
    return device.texture(1, usage, bytes([red, 0, 0, 0]))


def _floats(*numbers):
    return array("f", numbers).tobytes()


def draw(vertex_output, fragment_output):
    device = Gpu()
    vertex = Stage(vertex_output, [_floats(5, 0, 0, 0)], buffers=[device.buffer(gpu.GRAPHICS_READ, _floats(3))])
    fragment = Stage(
        fragment_output,
        uniforms=[_floats(1, 0, 0, 0), _floats(2, 0, 0, 0), _floats(0, 0, 0, 0, 4, 0, 0, 0)],
        sampled=[_texel(device, gpu.SAMPLED, red) for red in (10, 20, 30)],
        textures=[_texel(device, gpu.GRAPHICS_READ, 40)],
        buffers=[device.buffer(gpu.GRAPHICS_READ, _floats(50))],
    )
    return list(device.draw(vertex, fragment, device.buffer(gpu.VERTICES, _floats(-9, -1, -5, -1, -9, 3)), [2], 1))


def dispatch(output):
    device = Gpu()
    stage = Stage(
        output,
        uniforms=[_floats(7, 0, 0, 0)],
        sampled=[_texel(device, gpu.SAMPLED, 10)],
        textures=[_texel(device, gpu.COMPUTE_READ, 20)],
        buffers=[device.buffer(gpu.COMPUTE_READ, _floats(number)) for number in (30, 40)],
    )
    image, results = _texel(device, gpu.COMPUTE_WRITE, 0), device.buffer(gpu.COMPUTE_WRITE, bytes(20))
    device.dispatch(stage, 1, [image], [results])
    return list(device.read(image)), array("f", device.read(results)).tolist()
