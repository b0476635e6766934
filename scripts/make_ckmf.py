#!/usr/bin/env python3
"""Write a .ckmf input for a molecule, from a Hartree-Fock calculation by PySCF.

pip install pyscf .    # in the repository's root
python make_ckmf.py "O 0 0 0.117; H 0 0.757 -0.469; H 0 -0.757 -0.469" -o water.ckmf
python make_ckmf.py molecule.xyz --basis 6-31g* --spin 1 -o radical.ckmf
"""

import argparse
import os
import sys
from pathlib import Path

from pyscf import gto, scf

import fragmath

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("atoms", help="an .xyz file, or `symbol x y z; ...`")
parser.add_argument("-o", "--output", type=Path, required=True)
parser.add_argument("--unit", choices=["angstrom", "bohr"], default="angstrom")
parser.add_argument("--basis", default="cc-pvdz", help="PySCF's name of a basis (cc-pvdz)")
parser.add_argument("--ecp", help="that of the pseudopotential that the basis was made for, such as ccecp")
parser.add_argument("--charge", type=int, default=0)
parser.add_argument("--spin", type=int, help="unpaired electrons (as few as can be)")
parser.add_argument("-b", type=float, help="make the Jastrow factor u = c r / (1 + b r)")
parser.add_argument("--bare", action="store_true", help="no Jastrow factor and no cusps")
given = parser.parse_args()
if given.b is not None and not given.b > 0:
    parser.error("b must be positive")
if os.path.exists(given.atoms) and given.output.exists() and given.output.samefile(given.atoms):
    parser.error("the output would replace the input")
# The energy is the same either way, and PySCF wants most electrons to have spin up.
given.spin = given.spin and abs(given.spin)

gto.mole.DISABLE_EVAL = True  # PySCF would otherwise run coordinates as Python.
options = {name: getattr(given, name) for name in ("unit", "basis", "ecp", "charge", "spin")}
try:
    field = scf.RHF(gto.M(atom=given.atoms, cart=True, verbose=0, **options)).run(
        conv_tol=1e-10, chkfile=None
    )
    if not field.converged:
        sys.exit("the Hartree-Fock calculation did not converge")
    psi = fragmath.Wavefunction(field, bare=given.bare)
    (psi if given.bare or given.b is None else psi.with_pade(given.b)).save(given.output)
except (RuntimeError, ValueError, KeyError, IndexError, OSError) as error:
    sys.exit(f"cannot make {given.output}: {error}".replace("the argument `ecp`", "--ecp"))
print(f"Hartree-Fock energy: {field.e_tot:.8f} hartree")
