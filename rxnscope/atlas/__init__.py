"""The library of public reactions: its table, its index, its map, and search over them."""
