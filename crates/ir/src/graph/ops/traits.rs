//! What holds of every op of one name.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// Has no effect of its own. Its regions and callees may still have some.
        const PURE = 1 << 0;
        /// Pure, but undefined for some operands, so it must not run where it would not have.
        const MAY_TRAP = 1 << 1;
        /// Swapping its two operands changes no bit of the result, but for the payload of a NaN.
        const COMMUTATIVE = 1 << 2;
        /// Its operands and result share one shape, and each element is computed on its own.
        const ELEMENTWISE = 1 << 3;
        const TERMINATOR = 1 << 4;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 5;
        /// Its one result is the field that [`OpDef::constant`](super::OpDef::constant) names.
        const CONSTANT = 1 << 6;
        /// Must stay as it is while used: it is never folded, nor merged with a duplicate.
        const BARRIER = 1 << 7;
        /// Runs its last region while its first says so. Operands, arguments, that region's yields and results pair up.
        const LOOP = 1 << 8;
        /// Runs one of its regions, chosen by its operands, and gives what that yields.
        const BRANCH = 1 << 9;
        /// Its regions may use values from outside, which backends expect a reducer and the like not to.
        const CONTROL_FLOW = 1 << 10;
        /// Its result holds all the elements of its first operand, moved or repeated, and no others.
        const REARRANGES = 1 << 11;
        /// Its result holds some of the elements of its first operand, and no others.
        const SELECTS = 1 << 12;
        /// Unlike the rest of its dialect, it does no hidden arithmetic on quantized tensors, so rules may match it on them.
        const ADMITS_QUANTIZED = 1 << 13;
        /// Each backend has its own algorithm for it, and so its own result. It is never folded.
        const BACKEND_DEFINED = 1 << 14;
        /// It converts each element to the type of its result, as [`Tensor::convert`](crate::tensor::Tensor::convert) does.
        const CONVERTS = 1 << 15;
        /// Its regions must stay as they are, so rules do not enter them.
        const SEALED = 1 << 16;
        /// Shape refinement evaluates it on integers, in every release and for all operands.
        const REFINABLE = 1 << 17;
        /// It only hands its operands on, so their sizes at run time need no check.
        const FORWARDS = 1 << 18;
        /// It runs code from outside the module, which may rely on its types and on when it runs.
        const CALLS_OUT = 1 << 19;
        /// It stands for the op that its field `name` names, with `composite_attributes` as that op's fields. Its
        /// callee decomposes it, and shape refinement does not look in there.
        const COMPOSITE = 1 << 20;
        /// It permutes the axes of its operand.
        const TRANSPOSES = 1 << 21;

        /// It reads the bits of its operand as another type, even where either is quantized.
        const REINTERPRETS = 1 << 22;
        /// Its effect is to exchange data with other processes, which shows in their results.
        const COLLECTIVE = 1 << 23;
        /// Its region is what each process runs on its shard, while the ops around it see whole tensors.
        const PER_SHARD = 1 << 24;
        /// Its kernel also runs on [terms](crate::tensor::Term), as it reads no element except through the kernels of
        /// [`Tensor`](crate::tensor::Tensor). To the prover, any other op is an unknown function.
        const SYMBOLIC = 1 << 25;
        /// Its attribute [`SEGMENTS`](super::SEGMENTS) says how long each run of operands is.
        const SEGMENTED = 1 << 26;
        /// Its only effect is to end the run where its operand is false.
        const ASSERTS = 1 << 27;
        /// An op with either of these computes nothing.
        const MOVES = Self::REARRANGES.bits() | Self::SELECTS.bits();
    }
}
