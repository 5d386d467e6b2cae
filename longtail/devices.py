"""Where work runs within one process."""

import os

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
# Each worker has one core: more threads in a library would only fight the other workers.
ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")
LOCAL_WORKER = ONE_THREAD | {
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would take a loaded model for a leak, and restart its worker
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # it then reuses what NumPy has freed, and fresh memory is slow to touch
}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def cpu_seconds() -> float:
    """Of this process and its children, whether they have ended or, like the parser's, are waiting for more."""
    import psutil

    return sum(os.times()[:4]) + sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children())


def best_device() -> str:
    """The GPU, if the engine gave this process one."""
    import torch

    # cuDNN's attention compiles a plan for each new shape of batch, which takes far longer than the batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return "cuda" if torch.cuda.is_available() else "cpu"
