"""A message as it travels between vehicles: placed on the globe, and signed."""

import hmac
import os
import secrets
import struct
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path

from swarmlag.errors import InputError
from swarmlag.world.message import Message
from swarmlag.world.wrapping import ENVELOPE_HEAD, SIGNATURE

_KEY_BYTES = 32
_PURPOSE = b"swarmlag fly 1"  # signed too, so that another layout is never taken for this one
_OTHERS = 0o077  # the permissions of everyone but a file's owner


class Status(IntFlag):
    NONE = 0
    LANDED = 1  # a leader on the ground
    HEADING = 2  # a follower in formation, which repeats the leader's heading


@dataclass(frozen=True)
class Envelope:
    plan: int  # a checksum of what the sender was told to fly
    status: Status
    lat: int  # 1e-7 °
    lon: int
    heading: float  # rad; lets a leader that was restarted keep the formation as it lies
    message: Message  # its position is the height alone

    def seal(self, key: bytes) -> bytes:
        head = ENVELOPE_HEAD.pack(self.plan, self.status, self.lat, self.lon, self.heading)
        body = head + self.message.pack()
        return body + _signature(key, body)

    @classmethod
    def open(cls, packet: bytes, key: bytes) -> "Envelope | None":
        """None unless it was signed with this key. Nothing of it is read before that is known."""
        body, signature = packet[:-SIGNATURE], packet[-SIGNATURE:]
        if not hmac.compare_digest(signature, _signature(key, body)):
            return None
        try:
            plan, status, lat, lon, heading = ENVELOPE_HEAD.unpack_from(body)
            message = Message.unpack(body[ENVELOPE_HEAD.size :])
            return cls(plan, Status(status), lat, lon, heading, message)
        except (InputError, struct.error):
            return None


def _signature(key: bytes, body: bytes) -> bytes:
    return hmac.digest(key, _PURPOSE + body, "sha256")[:SIGNATURE]


def write_key(path: Path) -> None:
    """Never over an existing file, and for its owner's eyes only."""
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secrets.token_hex(_KEY_BYTES) + "\n")


def read_key(path: Path, study: Path, results: Path) -> bytes:
    """People pass on the folders `study` and `results`. No error repeats the file's contents."""
    advice = "Make one with `swarmlag key FILE`, and copy it to every vehicle."
    if not path.is_file():
        raise InputError(f"--key names {path}, which is not a file. {advice}")
    for folder in (study.resolve(), results.resolve()):
        if path.resolve().is_relative_to(folder):
            raise InputError(
                f"The key {path} would be passed on with the study. Move it out of {folder}."
            )
    if path.stat().st_mode & _OTHERS:
        raise InputError(f"Other users can open the key {path}. Run chmod 600 on it.")
    with path.open(encoding="ascii", errors="replace") as file:
        text = file.read(4 * _KEY_BYTES)
    try:
        key = bytes.fromhex(text)
    except ValueError:
        key = b""
    if len(key) != _KEY_BYTES:
        raise InputError(f"{path} is not a key of {2 * _KEY_BYTES} hexadecimal digits. {advice}")
    return key
