"""What `swarmlag fly` puts around a message. A simulated channel carries as much. In bytes."""

import struct

ENVELOPE_HEAD = struct.Struct("<HBiie")  # plan, status, latitude, longitude and heading
SIGNATURE = 12
ENVELOPE = ENVELOPE_HEAD.size + SIGNATURE

_IPV4, _UDP = 20, 8
_MAVLINK_2, _V2_EXTENSION, _LENGTH = 12, 5, 1  # header and CRC; type and target; of our packet
OVER_UDP = ENVELOPE + _IPV4 + _UDP
OVER_MAVLINK = ENVELOPE + _MAVLINK_2 + _V2_EXTENSION + _LENGTH
