"""The atom mapper: a small network scores atom pairs, and a search turns scores into a map."""
