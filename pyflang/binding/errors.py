"""What a call of Fortran may raise."""

import os

_STOPPED, _ERROR_STOPPED, _FAILED, _BAD_ARGUMENT = range(4)


class FortranError(RuntimeError):
    """A run-time error. `filename` and `line` tell where, or are None if that is not known."""

    filename: str | None = None
    line: int | None = None


class FortranStop(FortranError):
    """STOP or ERROR STOP. `code` is its number or its text, or None."""

    code: int | str | None = None
    is_error: bool = False


def from_failure(kind: int, where: bytes, message: bytes, code: int | None) -> Exception:
    place, text = os.fsdecode(where), message.decode(errors="replace")
    if kind == _BAD_ARGUMENT:
        return ValueError(text)
    prefix = f"{place}: " if place else ""
    if kind == _FAILED:
        error = FortranError(prefix + text)
    else:
        said = text if code is None else code
        keyword = "ERROR STOP" if kind == _ERROR_STOPPED else "STOP"
        error = FortranStop(f"{prefix}{keyword} {said}".rstrip())
        error.code, error.is_error = None if said == "" else said, kind == _ERROR_STOPPED
    filename, *position = place.rsplit(":", 2)
    if len(position) == 2 and position[0].isdigit():
        error.filename, error.line = filename, int(position[0])
    return error
