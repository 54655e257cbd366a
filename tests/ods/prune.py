"""Write shop.json: what llvm-tblgen dumps of shop.td, without the records and fields that the import does not read.

Run it under bench/judges/tools/mlir.
"""

import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
READ = {"!name", "!superclasses", "name", "opDialect", "opName", "arguments", "results", "regions", "successors",
        "traits", "trait", "values", "assemblyFormat", "hasVerifier", "baseType", "baseAttr", "bitwidth", "enum",
        "enumerants", "value", "str", "symbol", "storageType", "valueType", "defaultValue", "isOptional", "mnemonic",
        "dialect"}


def references(value):
    if isinstance(value, dict):
        return [value["def"]] if "def" in value else references(list(value.values()))
    return [name for item in value for name in references(item)] if isinstance(value, list) else []


command = ["llvm-tblgen", "--dump-json", "-I", f"{os.environ['MLIR_HOME']}/include", HERE / "shop.td"]
dump = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
kept = {"!instanceof": {"Op": dump["!instanceof"]["Op"]}}
pending = list(dump["!instanceof"]["Op"])
while pending:
    if (name := pending.pop()) not in kept:
        kept[name] = {field: value for field, value in dump[name].items() if field in READ}
        pending += references(kept[name])
lines = [f"{json.dumps(name)}: {json.dumps(record)}" for name, record in sorted(kept.items())]
(HERE / "shop.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
