"""How much radio delay a UAV formation tolerates, and with which controller."""
