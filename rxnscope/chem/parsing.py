"""Reaction SMILES, as chemists paste it, to a `Reaction`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from rxnscope.chem import reagents
from rxnscope.chem.cxsmiles import ATOM, Extension
from rxnscope.chem.molecule import MAX_ATOMS, Molecule, is_smiles, read_molecule
from rxnscope.chem.numbers import split_numbers
from rxnscope.chem.reaction import Reaction, Species
from rxnscope.errors import ReactionError

MAX_CHARACTERS = 50_000
MAX_MOLECULES = 100

ARROW = re.compile(r">(?<!->)")  # `->` is a dative bond
_TYPED_ARROW = re.compile(r"\s-+>\s|[→⟶]")
_MAP_NUMBER = re.compile(r":\d+]")
_SMILES_LIKE = re.compile(r"[\s\"']*(?:\[|\*|Br|Cl|[BCNOPSFIcnos])(?![ad-mqrt-z])")
_SEPARATOR = re.compile(r"([.~])")
_TIDY = re.compile(r"[!#-%(-{}~]*")  # printable, but for the space and these: | " ' &
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_REACTANT, _REAGENT, _PRODUCT = _SIDES = ("Reactant", "Reagent", "Product")


def parse_reaction(text: str) -> Reaction:
    """Raises `ReactionError`, naming the molecule at fault, if the text cannot be read."""
    if len(text) > MAX_CHARACTERS:
        raise ReactionError(f"The reaction is longer than {MAX_CHARACTERS:,} characters.")
    return _Parser(text).reaction()


def lone_molecule(text: str) -> Molecule | None:
    """The main fragment of a text that is a molecule, with no arrow."""
    bare = _MAP_NUMBER.sub("]", text.strip().partition(" |")[0])
    if len(ATOM.findall(bare[:MAX_CHARACTERS])) > MAX_ATOMS or ARROW.search(bare):
        return None
    if len(bare) > MAX_CHARACTERS or not is_smiles(bare):
        return None
    return max(map(read_molecule, bare.split(".")), key=lambda each: (len(each), each.parent))


def readable_reactions(texts: Iterable[str]) -> Iterator[Reaction]:
    """For training data, where a row that cannot be read is simply passed over."""
    for text in texts:
        with suppress(ReactionError):
            yield parse_reaction(text)


def shorten(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def looks_like_reaction(text: str) -> bool:
    """Whether the text is meant as a reaction, readable or not."""
    sides = ARROW.split(_TYPED_ARROW.sub(">>", text.replace("&gt;", ">")))
    return len(sides) >= 3 and any(_SMILES_LIKE.match(side) for side in (sides[0], sides[-1]))


def looks_like_structure(text: str) -> bool:
    """Whether a cell holds SMILES too elaborate to be a word or an abbreviation."""
    return 5 <= len(text) <= MAX_ATOMS and bool(re.search(r"[(=\[\d]", text)) and readable(text)


def readable(text: str) -> bool:
    """Whether the text is SMILES for one or more molecules, with or without map numbers."""
    return is_smiles(_MAP_NUMBER.sub("]", text).replace("~", "."))


def _elements(text: str) -> Counter[str]:
    bare = re.sub(r"\[\d*([A-Z][a-z]?|[a-z]+|\*)[^]]*]", r"[\1]", text)
    return Counter(atom.strip("[]").capitalize() for atom in ATOM.findall(bare))


class _Parser:
    def __init__(self, text: str) -> None:
        self.repairs: list[str] = []
        self.notes: list[str] = []
        self.extension: Extension | None = None
        self.fragments = self.atoms = 0  # read so far: CXSMILES counts through the whole text
        self.untidy = not _TIDY.fullmatch(text)
        self.text = self._tidy(text) if self.untidy else text

    def reaction(self) -> Reaction:
        self._check_size()
        left, middle, right = self._sides()
        if self.untidy:
            left = self._without_spaces(left)
            right = self._without_name(right, left + "." + middle)
        inputs = self._read(left, _REACTANT) + self._read_over_arrow(middle)
        outputs = self._read(right, _PRODUCT)
        if not outputs:
            raise ReactionError("There is no product after the arrow.")
        if not inputs:
            raise ReactionError("There is no reactant before the arrow.")
        return Reaction(
            _in_order(inputs),
            _in_order(outputs),
            tuple(dict.fromkeys(self.repairs)),
            "; ".join(self.notes),
        )

    def _tidy(self, text: str) -> str:
        text = unicodedata.normalize("NFKC", text).translate(_DASHES).replace("&gt;", ">")
        visible = "".join(
            c for c in text if c in "\t\r\n" or unicodedata.category(c) not in ("Cf", "Cc", "Cs")
        )
        if visible != text:
            self.repairs.append("An invisible character was removed.")
        text = visible.strip().strip("\"'").strip()
        if len(lines := text.splitlines()) > 1:
            text = "".join(line.strip() for line in lines)
            self.repairs.append("A line break inside the reaction was removed.")
        if extension := re.search(r"\|([^|]*)\|", text):
            self.extension = Extension.read(extension[1])
            if name := text[extension.end() :].strip():
                self.notes.append(name)
            text = text[: extension.start()].rstrip()
        elif "|" in text:
            raise ReactionError("The CXSMILES part opens with | and is never closed.")
        if not ARROW.search(text) and _TYPED_ARROW.search(text):
            text = _TYPED_ARROW.sub(">>", text)
            self.repairs.append("The arrow was read as >>.")
        return text

    def _check_size(self) -> None:
        if self.text.count(".") + self.text.count("~") + 2 > MAX_MOLECULES:
            raise ReactionError(f"The reaction has more than {MAX_MOLECULES} molecules.")
        if len(self.text) > MAX_ATOMS and len(ATOM.findall(self.text)) > MAX_ATOMS:
            raise ReactionError(f"The reaction has more than {MAX_ATOMS:,} atoms.")

    def _sides(self) -> list[str]:
        sides = [side.strip() for side in ARROW.split(self.text)]
        if len(sides) == 3 and not sides[0].startswith("<"):  # markup has a > or two of its own
            return sides
        if not self.text:
            raise ReactionError("There is no reaction here.")
        if len(sides) == 1 and readable(self.text.split()[0]):
            raise ReactionError(
                "This is a molecule, not a reaction. Write it as reactants>>product."
            )
        if len(sides) >= 5 and len(sides) % 2:
            steps = len(sides) // 2
            raise ReactionError(
                f"This has {'two' if steps == 2 else steps} steps. Give one at a time."
            )
        raise ReactionError(
            f'"{shorten(self.text)}" is not reaction SMILES. '
            "Write reactants>>product or reactants>reagents>product."
        )

    def _without_spaces(self, side: str) -> str:
        pieces = _close_up(side).split()
        if len(pieces) < 2:
            return "".join(pieces)
        if all(map(readable, pieces)):
            raise ReactionError(
                f'The space in "{shorten(side)}" could be inside one molecule or between two. '
                "Remove it, or write a dot."
            )
        if not readable(joined := "".join(pieces)):
            return _close_up(side)
        self.repairs.append("A space inside a reactant was removed.")
        return joined

    def _without_name(self, side: str, inputs: str) -> str:
        """SMILES ends at a space, so what follows is a name unless it continues the product."""
        side, _, name = side.partition("\t")
        head, *tail = _close_up(side).split() or [""]
        joined = head + "".join(tail)
        fits = tail and (not readable(head) or _elements(joined) <= _elements(inputs))
        if fits and readable(joined):
            self.repairs.append(f"A space was removed: the product is {shorten(joined)}.")
            head, tail = joined, []
        if tail and readable("".join(tail)):
            self.repairs.append(
                f'"{shorten(" ".join(tail))}" after the space was taken as a name, '
                "not as part of the product."
            )
        if name := " ".join([*tail, name]).strip():
            self.notes.append(name)
        return head

    def _read_over_arrow(self, side: str) -> list[Species]:
        if not re.search(r"[\s,;]", side) and not reagents.named(side):
            return self._read(side, _REAGENT)
        if readable(closed := _close_up(side)):
            return self._read(closed, _REAGENT)
        self.notes.append(side)
        self.repairs.append(f'The text "{shorten(side)}" over the arrow was kept as a note.')
        found = []
        for phrase in re.split(r";|,\s|,(?!\d)", side):
            phrase = re.sub(r"\s+\(.*\)$", "", phrase.strip())  # "NaH (1.2 eq)"
            if reagents.named(phrase) or (len(phrase) > 2 and readable(phrase)):
                found += self._read(phrase, _REAGENT)
        return found

    def _read(self, side: str, role: str) -> list[Species]:
        found: list[Species] = []
        pieces = [side] if reagents.named(side) else _SEPARATOR.split(side)
        group = 0
        for at in range(0, len(pieces), 2):
            if not (text := pieces[at]):
                continue
            if at == 0 or pieces[at - 1] == ".":
                group = self.fragments
                if self.extension:
                    group = self.extension.groups.get(group, group)
            self.fragments += 1
            try:
                found += self._species(text, group, role == _REAGENT)
            except ReactionError as cause:
                if role != _REAGENT:
                    raise ReactionError(
                        f'{role} {at // 2 + 1}, "{shorten(text)}", cannot be read: {cause}.'
                    ) from None
                self.notes.append(text)
                self.repairs.append(f'The reagent "{shorten(text)}" was left out: {cause}.')
        return found

    def _species(self, text: str, group: int, over_arrow: bool) -> list[Species]:
        if reagent := reagents.named(text):
            self.repairs.append(f"{text} was read as {reagent.full_name}.")
            return [
                Species(read_molecule(fragment), group, over_arrow)
                for fragment in reagent.smiles.split(".")
            ]
        stereo: dict[int, str] = {}
        if self.extension:
            first, self.atoms = self.atoms, self.atoms + len(ATOM.findall(text))
            text, stereo = self.extension.apply(text, first, self.repairs)
        bare, written = split_numbers(text) if ":" in text else (text, None)
        molecule = read_molecule(bare)
        numbers = None if written is None or bare == text else written[molecule.written_index]
        groups: tuple[tuple[str, int], ...] = ()
        if stereo:
            places = enumerate(molecule.written_index.tolist())
            groups = tuple((stereo[place], row) for row, place in places if place in stereo)
        return [Species(molecule, group, over_arrow, numbers, groups)]


def _close_up(side: str) -> str:
    side = re.sub(r"\s\+\s", ".", side)
    return ".".join(piece.strip() for piece in side.split("."))


def _in_order(side: list[Species]) -> tuple[Species, ...]:
    return tuple(sorted(side, key=lambda s: (-len(s.molecule), s.molecule.form)))
