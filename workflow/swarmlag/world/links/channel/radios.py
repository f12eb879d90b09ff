"""The radios, each from its own specification. Times are in seconds and sizes in bytes."""

import math
from collections.abc import Callable
from typing import NamedTuple

from swarmlag.world.wrapping import OVER_MAVLINK, OVER_UDP


class Frame(NamedTuple):
    """What one message costs."""

    airtime: float  # for which it keeps others off the channel
    following: float  # the same, if it goes out right behind another of the same sender
    tail: float = 0.0  # from then until the receiver has it
    idle: float = 0.0  # of its sender's turn, if there is nothing to send


class Contention(NamedTuple):
    """802.11's distributed coordination. Broadcasts get no acknowledgement and no retry."""

    slot: float
    pause: float  # DIFS: the silence that comes before any sending
    backoffs: int  # a sender also waits fewer than this many idle slots, at random
    lifetime: float = 0.5  # of a frame in its sender's queue: the standard's 512 time units


class Turns(NamedTuple):
    """Senders go in a fixed order."""

    buffer: int  # a sender's queue holds this much, and at least one message
    window: float = 0.0  # for which one keeps the channel; 0: for one message
    silence: float = 0.0  # between windows


class Timing(NamedTuple):
    sharing: Contention | Turns
    frame: Callable[[int], Frame]  # from a message's size


class RadioKind(NamedTuple):
    timing: Callable[[float], Timing]  # from the bit rate
    bitrates: tuple[float, ...]  # bit/s; the first is the default
    largest: int  # message
    wrapping: int  # that `swarmlag fly` adds to a message on this radio


def _packets(size: int, most: int) -> list[int]:
    """The sizes of the packets that a message is cut into."""
    return [min(most, size - start) for start in range(0, size, most)]


def _ieee_802_11(bitrate: float, headers: int) -> Timing:
    """802.11b with its long preamble at 1 Mbit/s, and 802.11a at 6 Mbit/s."""
    preamble_b, preamble_a, symbol, service_and_tail_bits = 192e-6, 20e-6, 4e-6, 22

    def frame(size: int) -> Frame:
        bits = 8 * (size + headers)
        symbols = math.ceil((bits + service_and_tail_bits) / round(bitrate * symbol))
        airtime = preamble_b + bits / bitrate if bitrate == 1e6 else preamble_a + symbols * symbol
        return Frame(airtime, airtime)

    b, a = Contention(slot=20e-6, pause=50e-6, backoffs=32), Contention(9e-6, 34e-6, 16)
    return Timing(b if bitrate == 1e6 else a, frame)


def _wifi(bitrate: float) -> Timing:
    mac, llc, checksum = 24, 8, 4
    return _ieee_802_11(bitrate, mac + llc + checksum)


def _espnow(bitrate: float) -> Timing:
    """A vendor-specific action frame, as ESP-IDF's API reference lays it out."""
    mac, action, element, checksum = 24, 8, 7, 4
    return _ieee_802_11(bitrate, mac + action + element + checksum)


def _sik(bitrate: float) -> Timing:
    """The time division of the SiK firmware with its defaults, which counts in ticks."""
    tick, most, trailer, longest_window, buffer = 16e-6, 250, 2, 0.13, 1850
    byte = (int(8 / bitrate / tick + 0.5) + 1) * tick
    nominal_header = 13 * byte + 13 * tick  # sets the windows
    header = nominal_header + 3 * byte  # with the preamble that is really sent
    serial = 10 / (57_600 if bitrate <= 64_000 else 115_200)  # a byte on the wire to the receiver

    def packet(size: int) -> float:
        return header + (size + trailer) * byte

    def frame(size: int) -> Frame:
        # The receiver's serial port hands on no more than its own rate, whatever the air carries.
        airtime = max(sum(map(packet, _packets(size, most))), size * serial)
        following = size * max(packet(most) / most, serial)  # a backlog fills whole packets
        tail = max(packet(min(size, most)) + size * serial - airtime, 0)
        return Frame(airtime, following, tail, idle=packet(0))

    window = min(3 * (nominal_header + most * byte), longest_window)
    return Timing(Turns(buffer, window, silence=2 * nominal_header), frame)


_LORA_CODING = 4 / 5
_LORA_MODES = {  # by bit rate: the spreading factor, and the bandwidth in Hz
    round(factor * bandwidth / 2**factor * _LORA_CODING): (factor, bandwidth)
    for factor, bandwidth in [*((factor, 125e3) for factor in range(7, 13)), (7, 250e3), (7, 500e3)]
}


def _lora(bitrate: float) -> Timing:
    """Semtech's time on air, with an explicit header and a CRC. A slot lasts as long if unused."""
    factor, bandwidth = _LORA_MODES[round(bitrate)]
    symbol, preamble, most = 2**factor / bandwidth, 8 + 4.25, 255
    slow = symbol > 16e-3  # then the low data rate optimisation is required
    first_block, header_bits, crc_bits = 8, 20, 16  # the first block is in symbols

    def packet(size: int) -> float:
        left = 8 * size + header_bits + crc_bits - 4 * (factor - 2)
        blocks = max(math.ceil(left / (4 * (factor - 2 * slow))), 0)
        return (preamble + first_block + blocks * 4 / _LORA_CODING) * symbol

    def frame(size: int) -> Frame:
        airtime = sum(map(packet, _packets(size, most)))
        return Frame(airtime, airtime, idle=airtime)

    return Timing(Turns(buffer=0), frame)


def _crazyradio(bitrate: float) -> Timing:
    """Enhanced ShockBurst through a USB dongle, which polls one UAV at a time."""
    most, queued, usb, settling = 32, 3, 1e-3, 130e-6
    overhead_bits = 8 * (1 + 5 + 2) + 9  # preamble, address, CRC and the control field

    def packet(size: int) -> float:
        """With its acknowledgement."""
        return max(usb, 2 * (settling + overhead_bits / bitrate) + 8 * size / bitrate)

    def frame(size: int) -> Frame:
        airtime = sum(map(packet, _packets(size, most)))
        return Frame(airtime, airtime, idle=packet(0))

    return Timing(Turns(buffer=queued * most), frame)


_SIK_BITRATES = tuple(1e3 * k for k in (64, 2, 4, 8, 16, 19, 24, 32, 48, 96, 128, 192, 250))
RADIOS = {
    "wifi": RadioKind(_wifi, (1e6, 6e6), largest=2296, wrapping=OVER_UDP),
    "espnow": RadioKind(_espnow, (1e6,), largest=250, wrapping=OVER_MAVLINK),
    "sik": RadioKind(_sik, _SIK_BITRATES, largest=1850, wrapping=OVER_MAVLINK),
    "lora": RadioKind(_lora, tuple(_LORA_MODES), largest=1024, wrapping=OVER_MAVLINK),
    # `swarmlag fly` flies no Crazyflie, and a bare message of a follower fits one packet.
    "crazyradio": RadioKind(_crazyradio, (2e6, 1e6, 250e3), largest=1024, wrapping=0),
}
