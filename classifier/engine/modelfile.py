"""The model file: a compressed .npz of numbers, with no pickle and no sample text."""

import io
import zipfile
import zlib
from dataclasses import fields
from typing import get_type_hints

import numpy as np

from classifier.engine.parameters import ModelError, Parameters

# Raise it with any change to the features, the evidence or the parameters.
FORMAT = 2
# For each format that can be read, the arrays that it lacks.
DEFAULTS = {1: {"safeguards.peak_limit": np.array(np.inf)}, FORMAT: {}}


def dump(parameters: Parameters) -> bytes:
    arrays = {
        f"{part}.{name}": array for part, value in vars(parameters).items() for name, array in vars(value).items()
    }
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, format=FORMAT, **arrays)
    return file.getvalue()


def load(data: bytes) -> Parameters:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data)) as stored:
            if (found := int(stored["format"])) not in DEFAULTS:
                raise ModelError(f"The model has format {found}, and this version reads 1 to {FORMAT}. Train again.")
            arrays = DEFAULTS[found] | dict(stored)
            return Parameters(
                **{
                    part: kind(*(arrays[f"{part}.{field.name}"] for field in fields(kind)))
                    for part, kind in get_type_hints(Parameters).items()
                }
            )
    except ModelError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, OSError, EOFError, RuntimeError) as error:
        raise ModelError(f"The model file is damaged: {error}") from error
