"""The parts of a CXSMILES extension that change the chemistry: groups, labels and stereo groups."""

import re
from dataclasses import dataclass, field

ATOM = re.compile(r"\[[^]]*]|Br|Cl|[BCNOPSFIbcnops*]")

# Each is one atom with its branches, so it can stand in the text wherever a `*` did.
_PHENYL = "c%91ccccc%91"
_LABELS = {
    "me": "C",
    "et": "C(C)",
    "pr": "C(CC)",
    "ipr": "C(C)(C)",
    "bu": "C(CCC)",
    "nbu": "C(CCC)",
    "tbu": "C(C)(C)(C)",
    "ph": "c%91(ccccc%91)",
    "bn": f"C({_PHENYL})",
    "bz": f"C(=O)({_PHENYL})",
    "ac": "C(=O)(C)",
    "piv": "C(=O)(C(C)(C)C)",
    "boc": "C(=O)(OC(C)(C)C)",
    "cbz": f"C(=O)(OC{_PHENYL})",
    "fmoc": "C(=O)(OCC%91c%92ccccc%92-c%92ccccc%91%92)",
    "alloc": "C(=O)(OCC=C)",
    "ms": "S(=O)(=O)(C)",
    "ts": "S(=O)(=O)(c%91ccc(C)cc%91)",
    "tf": "S(=O)(=O)(C(F)(F)F)",
    "tms": "[Si](C)(C)(C)",
    "tes": "[Si](CC)(CC)(CC)",
    "tbs": "[Si](C)(C)(C(C)(C)C)",
    "tbdms": "[Si](C)(C)(C(C)(C)C)",
    "tips": "[Si](C(C)C)(C(C)C)(C(C)C)",
    "tbdps": f"[Si]({_PHENYL})({_PHENYL})(C(C)(C)C)",
    "pmb": "C(c%91ccc(OC)cc%91)",
    "mom": "C(OC)",
    "sem": "C(OCC[Si](C)(C)C)",
    "thp": "C%91(CCCCO%91)",
    "trt": f"C({_PHENYL})({_PHENYL})({_PHENYL})",
    "bpin": "B%91(OC(C)(C)C(C)(C)O%91)",
    "cf3": "C(F)(F)(F)",
    "cn": "C(#N)",
    "no2": "[N+](=O)([O-])",
    "cooh": "C(=O)(O)",
    "co2h": "C(=O)(O)",
    "co2me": "C(=O)(OC)",
    "co2et": "C(=O)(OCC)",
}


def _group_for(label: str) -> str | None:
    key = label.lower().replace("-", "")
    if key not in _LABELS and key[:1] in "on":  # OTf, NHBoc
        head, rest = ("N", key[2:]) if key.startswith("nh") else (key[:1].upper(), key[1:])
        return f"{head}({_LABELS[rest]})" if rest in _LABELS else None
    return _LABELS.get(key)


@dataclass
class Extension:
    """Atoms and fragments are counted through the whole reaction, as they are written."""

    groups: dict[int, int] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    stereo: dict[int, str] = field(default_factory=dict)

    @classmethod
    def read(cls, text: str) -> "Extension":
        extension = cls()
        if labels := re.search(r"\$(?!_AV:)([^$]*)\$", text):
            extension.labels = {i: x for i, x in enumerate(labels[1].split(";")) if x}
        text = re.sub(r"\$[^$]*\$|\([^)]*\)", "", text)
        for kind, body in re.findall(r"(?:^|,)(f|a|[&o]\d+):(\d{1,6}(?:[.,]\d{1,6})*)", text):
            for entry in body.split(","):
                members = [int(member) for member in entry.split(".")]
                if kind == "f":
                    extension.groups.update(dict.fromkeys(members, members[0]))
                else:
                    extension.stereo[members[0]] = kind
        return extension

    def apply(self, text: str, first: int, repairs: list[str]) -> tuple[str, dict[int, str]]:
        """Writes out the labels of a fragment that starts at atom `first`.

        Also gives its stereo groups, by atom of the new text.
        """
        stereo: dict[int, str] = {}
        atom, written = first, 0

        def expand(match: re.Match[str]) -> str:
            nonlocal atom, written
            token, label = match[0], self.labels.get(atom)
            if atom in self.stereo:
                stereo[written] = self.stereo[atom]
            if label and "*" in token:
                if group := _group_for(label):
                    token = group
                    repairs.append(f"The label {label} was written out as its structure.")
                else:
                    repairs.append(f"The label {label} is not known and stays a wildcard.")
            atom += 1
            written += len(ATOM.findall(token))
            return token

        return ATOM.sub(expand, text), stereo
