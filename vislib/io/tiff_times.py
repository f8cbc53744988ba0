"""When each picture of a TIFF stack was taken, as OME and ImageJ record it."""

from itertools import pairwise
from typing import Any
from xml.etree import ElementTree

# Each unit in seconds. ImageJ's is free text, and writes µ as an escape.
_UNITS = {
    1e-12: "ps picosecond",
    1e-9: "ns nsec nanosecond",
    1e-6: r"us usec µs μs µsec μsec \u00b5s \u00b5sec microsec microsecond",
    1e-3: "ms msec millisec millisecond",
    1.0: "s sec second",
    60.0: "m min minute",
    3600.0: "h hr hour",
    86400.0: "d day",
}
_SECONDS = {
    spelling: seconds
    for seconds, names in _UNITS.items()
    for name in names.split()
    for spelling in ([name, f"{name}s"] if len(name) > 1 else [name])
}


def recorded_times(tiff: Any, series: int, count: int) -> list[float] | None:
    """Seconds from the first of `count` pictures, or None if the file has no clock."""
    if tiff.is_ome:
        images = ElementTree.fromstring(tiff.ome_metadata).findall("{*}Image/{*}Pixels")
        times = _ome_times(images[series], count) if series < len(images) else []
    else:
        notes = tiff.imagej_metadata or {}
        interval = _seconds(notes.get("finterval"), notes.get("tunit"))
        times = [number * interval for number in range(count)]
    return [time - times[0] for time in times] if _is_clock(times, count) else None


def _ome_times(pixels: ElementTree.Element, count: int) -> list[float]:
    if int(pixels.get("SizeT", 1)) < count:
        return []
    # A plane's own time is when it was taken. The increment is only what was asked for.
    measured: dict[int, float] = {}
    for plane in pixels.findall("{*}Plane[@DeltaT]"):
        time = _seconds(plane.get("DeltaT"), plane.get("DeltaTUnit"))
        measured.setdefault(int(plane.get("TheT", 0)), time)
    times = [measured[number] for number in range(count) if number in measured]
    if _is_clock(times, count):
        return times
    interval = _seconds(pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit"))
    return [number * interval for number in range(count)]


def _seconds(value: Any, unit: Any) -> float:
    """0 if there is no value, or if its unit is not one of time."""
    return float(value or 0) * _SECONDS.get(str(unit or "s").lower().strip(". "), 0)


def _is_clock(times: list[float], count: int) -> bool:
    return len(times) == count > 1 and all(a < b for a, b in pairwise(times))
