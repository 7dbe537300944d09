"""Word alignment on integer arrays."""
