"""Refuse work that cannot fit in memory, before starting it."""

from classifiers.utils.errors import InputError, Topic


def readable_size(size: float) -> str:
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{max(size / 2**20, 1):.0f} MiB"


def free_memory() -> int:
    """Also within a cap that is set on this process, where the system has such caps."""
    import psutil  # Not before the window has opened.

    free = psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            return min(free, cap - process.memory_info().vms)
    return free


def require_memory(
    size: float, subject: str, remedy: str, topic: Topic = "data", option: str | None = None
) -> None:
    free = free_memory()
    if size > free:
        raise InputError(
            f"{subject} needs about {readable_size(size)} of memory, "
            f"but {readable_size(free)} is free. {remedy}",
            topic,
            option,
        )
