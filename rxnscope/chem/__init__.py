"""Molecules, reactions and their graphs. The only package that imports RDKit."""

from rdkit import RDLogger

# Problems are reported per row, in our words, and not on RDKit's own stream.
RDLogger.DisableLog("rdApp.*")
