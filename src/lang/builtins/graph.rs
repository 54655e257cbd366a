//! Built-ins that look at ops and regions.

signatures! {
    pub enum Ops {
        /// Whether it is a constant, or a broadcast, reshape or conversion of one.
        IsConstant = "Value.is_constant() -> bool" => NEARBY,
        /// Whether it is a constant that can give way to a changed copy: the folder reads it, and it is small or has
        /// one user.
        Folds = "Value.folds() -> bool" => NOT_EQUALITY | NEARBY,
        /// The number that it comes to, if at most 64 small ops and constants decide that. `given` has a number for each
        /// op without operands that is no constant, such as a process's id.
        EvaluateWith = "Value.evaluate_with(given: Fn(Op)) -> Scalar" => NOT_EQUALITY,
        /// Whether nothing uses the value, or any result of the op.
        IsUnused = "Value.is_unused() -> bool" => NOT_EQUALITY | NEARBY,
        /// How many operands it is.
        UseCount = "Value.use_count -> int" => NOT_EQUALITY | NEARBY,
        /// The ops that use it, each once. Those of one block come in order.
        Users = "Value.users -> [Op]" => NOT_EQUALITY | NEARBY,
        /// For an argument of a block: what the jumps to that block pass for it.
        Incoming = "Value.incoming -> [Value]" => NOT_EQUALITY,
        /// Whether it is defined outside the region.
        IsOutside = "Value.is_outside(region: Region) -> bool" => NOT_EQUALITY,
        /// Whether it is an argument of a block.
        IsArgument = "Value.is_argument() -> bool" => NEARBY,
        /// Which result or argument it is.
        Index = "Value.index -> int" => NOT_EQUALITY | NEARBY,
        /// The op that defines it.
        Op = "Value.op -> Op" => NOT_EQUALITY | NEARBY,
        /// The op's name, which equals its string.
        OpName = "Op.op_name -> OpName" => NEARBY,
        /// All its operands.
        Operands = "Op.operands -> [Value]" => NEARBY,
        /// How many those are, without listing them.
        OperandCount = "Op.operand_count -> int" => NEARBY,
        /// All its results.
        Results = "Op.results -> [Value]" => NEARBY,
        /// All its regions.
        Regions = "Op.regions -> [Region]" => NEARBY,
        /// Its discardable attributes. Indexing by a name gives one, or `none`.
        Attrs = "Op.attrs -> Attr" => NEARBY,
        /// Whether it has any discardable attribute.
        HasAttrs = "Op.has_attrs() -> bool" => NEARBY,
        /// The op whose region holds the op, or defines the value.
        Parent = "Op.parent -> Op" => NOT_EQUALITY,
        /// Its parent, the parent of that, and so on up to the module.
        Ancestors = "Op.ancestors() -> [Op]" => NOT_EQUALITY,
        /// Whether both are in one block, and this comes first.
        IsBefore = "Op.is_before(other: Op) -> bool" => NOT_EQUALITY | NEARBY,
        /// Whether neither it, nor its regions, nor its callees have effects.
        IsPure = "Op.is_pure() -> bool",
        /// Whether it is also safe to run where it would not have run.
        IsSpeculatable = "Op.is_speculatable() -> bool",
        /// Whether it ends a block.
        IsTerminator = "Op.is_terminator() -> bool" => NEARBY,
    }
}

signatures! {
    pub enum Regions {
        /// The arguments of its first block.
        Args = "Region.args -> [Value]",
        /// How many blocks it has.
        BlockCount = "Region.block_count -> int",
        /// What its one block yields.
        Yields = "Region.yields -> [Value]",
        /// The ops of its one block, without the terminator.
        Ops = "Region.ops -> [Op]",
        /// All its ops, at any depth.
        NestedOps = "Region.nested_ops -> [Op]",
        /// Whether it has no block.
        IsEmpty = "Region.is_empty() -> bool",
        /// The ops of its one block that are speculatable, and use only values from outside and one another.
        Invariants = "Region.invariants -> [Op]",
        /// Moves an op, or several, to just before its parent. Speculatable ops that it depends on go along.
        Hoist = "hoist(ops: [Op])" => BUILDS | NOT_EQUALITY,
        /// What it yields, where constants without axes decide that, and otherwise `none`.
        Evaluate = "Region.evaluate(arguments: [any]) -> [any]",
        /// The values from outside that it uses, in order of first use.
        Captures = "Region.captures -> [Value]",
        /// Whether it uses that argument.
        Reads = "Region.reads(argument: int) -> bool",
        /// Whether that argument reaches no other yield and no effect.
        FeedsOnlyItself = "Region.feeds_only_itself(argument: int) -> bool",
        /// The positions of a loop's body that are among the roots, or feed an effect or a live position.
        LiveCarries = "Region.live_carries(roots: [int]) -> [int]",
        /// Whether it only calls a function and yields the results.
        IsCall = "Region.is_call() -> bool",
        /// Whether nothing outside the module can refer to it.
        IsPrivate = "Func.is_private() -> bool",
        /// Whether it can reach a cycle of calls.
        IsRecursive = "Func.is_recursive() -> bool",
        /// How many ops it would have with every call inlined.
        InlinedSize = "Func.inlined_size -> int",
        /// The ops whose attributes name it, oldest first.
        References = "Func.references -> [Op]" => NOT_EQUALITY,
        /// How many of those there are.
        ReferenceCount = "Func.reference_count -> int" => NOT_EQUALITY,
    }
}
