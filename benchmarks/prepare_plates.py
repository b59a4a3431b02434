"""Writes the two example plates, from the data folder of the drfp source package.

python benchmarks/prepare_plates.py DRFP_DATA
"""

import pandas as pd
from shared import arguments

from rxnscope.chem.molecule import read_molecule
from rxnscope.examples import PLATES

QUINOLINE, INDAZOLE = "{}c1ccc2ncccc2c1", "Cc1ccc2c(cnn2C2CCCCO2)c1{}"
QUINOLINES = {"1a": "Cl", "1b": "Br", "1c": "FC(F)(F)S(=O)(=O)O", "1d": "I", "1e": "OB(O)"}
QUINOLINES |= {"1f": "O1C(C)(C)C(C)(C)OB1", "1g": "[K+].F[B-](F)(F)"}
INDAZOLES = {"2a": "B(O)O", "2b": "B1OC(C)(C)C(C)(C)O1", "2c": "[B-](F)(F)F.[K+]", "2d": "Br"}


def buchwald_hartwig(drfp, sheet="FullCV_01"):
    from rdkit import Chem
    from rdkit.Chem import AllChem

    given = pd.read_excel(drfp / "Dreher_and_Doyle_input_data.xlsx", sheet)
    amination = AllChem.ReactionFromSmarts("[Cl,Br,I][c:1]>>Cc1ccc(N[c:1])cc1")

    def product(halide):
        made = amination.RunReactants([Chem.MolFromSmiles(halide)])[0][0]
        return read_molecule(Chem.MolToSmiles(made)).smiles

    products = {halide: product(halide) for halide in given["Aryl halide"].unique()}
    return pd.DataFrame(
        {
            "aryl halide": given["Aryl halide"],
            "amine": "Cc1ccc(N)cc1",
            **{name.lower(): given[name] for name in ("Ligand", "Base", "Additive")},
            "product": given["Aryl halide"].map(products),
            "yield": given["Output"].round(4),
        }
    )


def suzuki_miyaura(drfp):
    given = pd.read_excel(drfp / "Suzuki-Miyaura/aap9112_Data_File_S1.xlsx", keep_default_na=False)
    solvents = given.Solvent_1_Short_Hand
    return pd.DataFrame(
        {
            "reactant 1 name": given.Reactant_1_Short_Hand,
            "reactant 1 smiles": given.Reactant_1_Short_Hand.str[:2]
            .map(QUINOLINES)
            .map(QUINOLINE.format),
            "reactant 2 name": given.Reactant_2_Name,
            "reactant 2 smiles": given.Reactant_2_Name.str[:2].map(INDAZOLES).map(INDAZOLE.format),
            "catalyst": given.Catalyst_1_Short_Hand,
            "ligand": given.Ligand_Short_Hand.str.strip(),
            "base": given.Reagent_1_Short_Hand,
            "solvent": solvents.str.extract(r"^([A-Za-z]+)")[0],  # two have a second name
            "product": INDAZOLE.format("-c1ccc2ncccc2c1"),
            "product area %": given.Product_Yield_PCT_Area_UV.round(4),
        }
    )


if __name__ == "__main__":
    folder = arguments(__doc__, "drfp").drfp
    for make, path in zip((buchwald_hartwig, suzuki_miyaura), PLATES.values(), strict=True):
        make(folder).to_csv(path, index=False, compression={"method": "gzip", "mtime": 0})
