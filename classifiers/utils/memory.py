"""Refuse work that cannot fit in memory, before starting it."""

from classifiers.utils.errors import InputError, Topic


def readable_size(size: float) -> str:
    """Return a number of bytes in GiB or MiB."""
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{max(size / 2**20, 1):.0f} MiB"


def free_memory() -> int:
    """Return the bytes that are free, within any cap that is set on this process."""
    import psutil  # It is slow to import, and the window must open first.

    free = psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            return min(free, cap - process.memory_info().vms)
    return free


def require_memory(
    size: float, subject: str, remedy: str, topic: Topic = "data", option: str | None = None
) -> None:
    """Raise InputError, naming the `subject` and the `remedy`, unless `size` bytes are free."""
    free = free_memory()
    if size > free:
        raise InputError(
            f"{subject} needs about {readable_size(size)} of memory, "
            f"but {readable_size(free)} is free. {remedy}",
            topic,
            option,
        )
