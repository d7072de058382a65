"""TensorFlow, with XLA for its JIT kernel. See verify_main.py."""

from typing import Any, Tuple

import tensorflow as tf
import verify_work as work

VERSION = tf.__version__
IS_FIRST_SERIES = VERSION.startswith("1.")

if IS_FIRST_SERIES:
    tf.enable_eager_execution()
else:
    tf.config.set_soft_device_placement(False)  # or what cannot run goes to the CPU


def has_cuda() -> bool:
    return bool(tf.test.is_built_with_cuda())


def find_gpu() -> Tuple[Any, str]:
    gpus = tf.config.experimental.list_physical_devices("GPU") if has_cuda() else []
    if not gpus:
        raise work.Wrong("it lists no GPU")
    tf.config.experimental.set_visible_devices(gpus[0], "GPU")  # or it opens them all
    describe = getattr(tf.config.experimental, "get_device_details", None)
    details = describe(gpus[0]) if describe else {}
    return "GPU:0", details.get("device_name", "GPU 0")


def fetch(tensor: Any, device: str, order: Any = None) -> Any:
    work.require_device(tensor.device.split("device:")[-1], device)
    return (
        tensor.numpy().transpose(order).tolist() if order else tensor.numpy().tolist()
    )


def product(device: str) -> Any:
    with tf.device(device):
        return fetch(tf.matmul(work.LEFT, work.RIGHT), device)


def gradients(device: str) -> Any:
    # TensorFlow has the channels last.
    with tf.device(device):
        image = tf.transpose(work.INPUT, (0, 2, 3, 1))
        weights = tf.transpose(work.WEIGHTS, (2, 3, 1, 0))
        upstream = tf.transpose(work.UPSTREAM, (0, 2, 3, 1))
        with tf.GradientTape() as tape:
            tape.watch([image, weights])
            result = tf.nn.conv2d(image, weights, [1, 1, 1, 1], "VALID")
        by_input, by_weights = tape.gradient(result, [image, weights], upstream)
    images = [fetch(it, device, (0, 3, 1, 2)) for it in (result, by_input)]
    return images + [fetch(by_weights, device, (3, 2, 0, 1))]


def kernel(device: str) -> Any:
    if tuple(map(int, VERSION.split(".")[:2])) < (2, 5):
        raise work.Skipped("jit_compile came with TensorFlow 2.5")
    # pow() makes XLA link libdevice, as Keras's optimisers do.
    compiled = tf.function(
        lambda x, power: tf.pow(tf.abs(x), power) + 1, jit_compile=True, autograph=False
    )
    with tf.device(device):
        return fetch(compiled(tf.constant(work.VALUES), tf.constant(2.0)), device)
