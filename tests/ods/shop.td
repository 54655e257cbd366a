// A dialect for the tests of `import-ods`. `python3 prune.py` makes shop.json of it.
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Shop_Dialect : Dialect { let name = "shop"; }
class Shop_Op<string mnemonic, list<Trait> traits = []> : Op<Shop_Dialect, mnemonic, traits>;

def Shop_Mode : I32EnumAttr<"Mode", "", [I32EnumAttrCase<"Near", 0, "near">, I32EnumAttrCase<"Far", 1, "far">]> {
  let genSpecializedAttr = 0;
}
def Shop_ModeAttr : EnumAttr<Shop_Dialect, Shop_Mode, "mode"> { let assemblyFormat = "`<` $value `>`"; }

def Shop_AddOp : Shop_Op<"add", [Pure, Commutative, SameOperandsAndResultType]> {
  let arguments = (ins AnyTensor:$lhs, AnyTensor:$rhs, DefaultValuedAttr<Shop_ModeAttr, "Mode::Near">:$mode);
  let results = (outs AnyTensor:$sum);
  let assemblyFormat = "$lhs `,` $rhs (`mode` `` $mode^)? attr-dict `:` type($sum)";
}

def Shop_TileOp : Shop_Op<"tile", [Pure, AttrSizedOperandSegments]> {
  let arguments = (ins AnyTensor:$in, Variadic<Index>:$offsets, Optional<F32>:$fill, DenseI32ArrayAttr:$sizes,
                   DefaultValuedAttr<SI64Attr, "-1">:$axis);
  let results = (outs AnyTensor:$tile);
  let assemblyFormat = "$in `[` $offsets `]` (`or` $fill^)? `sizes` $sizes attr-dict `:` type($in) `to` type($tile)";
}

def Shop_LogOp : Shop_Op<"log"> {
  let arguments = (ins AnyType:$value, StrAttr:$label);
  let assemblyFormat = "$value custom<Label>($label) attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def Shop_JumpOp : Shop_Op<"jump", [Terminator]> {
  let successors = (successor AnySuccessor:$target);
}
