include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Acme_Dialect : Dialect {
  let name = "acme";
}

class Acme_Op<string mnemonic, list<Trait> traits = []> : Op<Acme_Dialect, mnemonic, traits>;

def Acme_ReluOp : Acme_Op<"relu", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins TensorOf<[F32]>:$x);
  let results = (outs TensorOf<[F32]>:$y);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}

// Moves each element `by` places along axis 0, and fills the gap with zeros.
def Acme_ShiftOp : Acme_Op<"shift", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins TensorOf<[F32]>:$x, SI32Attr:$by);
  let results = (outs TensorOf<[F32]>:$y);
  let assemblyFormat = "$x `by` $by attr-dict `:` type($x)";
}
