"""Labels reactions with an open mapper. Runs in the peers' environment, on one core, and resumes.

python benchmarks/teachers.py {graphormer,rxnmapper} SETS COUNT

Appends to SETS/TEACHER.tsv, for the first COUNT reactions of SETS/lessons.csv.
"""

import csv
import sys
import tempfile
from itertools import islice
from pathlib import Path


def graphormer():
    """chython's GraphormerMapper, with 8-bit weights, which makes it three times as fast."""
    import chython
    import chython_rxnmap
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    model = onnx.load(chython_rxnmap.model_path)
    shared = {n.output[0]: n.input[0] for n in model.graph.node if n.op_type == "Identity"}
    for node in model.graph.node:  # the quantiser sees no weights behind an Identity
        node.input[:] = [shared.get(name, name) for name in node.input]
    with tempfile.TemporaryDirectory() as folder:
        chython_rxnmap.model_path = f"{folder}/small.onnx"
        quantize_dynamic(
            model,
            chython_rxnmap.model_path,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            extra_options={"MatMulConstBOnly": True},
        )
        chython.smiles("CCO>>CC=O").attention_mapping(threads=1)

    def label(text):
        reaction = chython.smiles(text)
        reaction.attention_mapping(threads=1)
        return format(reaction, "m")

    return label


def rxnmapper():
    import torch
    from rxnmapper import RXNMapper

    torch.set_num_threads(1)
    mapper = RXNMapper()
    return lambda text: mapper.get_attention_guided_atom_maps([text])[0]["mapped_rxn"]


def main():
    teacher, sets, count = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    label, path = {"graphormer": graphormer, "rxnmapper": rxnmapper}[teacher](), f"{teacher}.tsv"
    with (sets / "lessons.csv").open() as lines, (sets / path).open("a+") as out:
        out.seek(0)
        done = {line.partition("\t")[0] for line in out}
        for row in islice(csv.DictReader(lines), count):
            if row["reaction"] not in done:
                try:
                    mapped = label(row["reaction"])
                except Exception:  # a teacher's refusal is no label
                    mapped = ""
                print(row["reaction"], mapped, sep="\t", file=out, flush=True)


if __name__ == "__main__":
    main()
