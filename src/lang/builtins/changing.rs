//! Built-ins that build or change IR, and the queries that go with them.

signatures! {
    pub enum Building {
        /// A splat of this type.
        Full = "Typed.full(number: Scalar) -> Value" => BUILDS,
        /// A constant, from a flat list or one number.
        Constant = "constant(elements: any, type: Type) -> Value" => BUILDS,
        /// The constant that it comes to. No match if it does not fold, or if a step leaves the range of its type.
        Folded = "folded(value: Value) -> Value" => BUILDS,
        /// The same as an attribute, for another dialect's constant.
        Elements = "elements(elements: any, type: Type) -> Attr",
        /// A region with the matched ops between the two.
        Cut = "cut(inputs: [Value], outputs: [Value]) -> Region" => BUILDS | NOT_EQUALITY,
        /// A private function under a fresh name, or an identical one.
        Outline = "outline(name: string, body: Region) -> Func" => BUILDS | NOT_EQUALITY,
        /// A region that takes values like these, to outline.
        Region = "region(arguments: [any], body: Fn) -> Region" => BUILDS | NOT_EQUALITY,
        /// Replaces another op by what the closure builds before it, or gives `erase` for.
        Replace = "replace(op: Op, with: Fn())" => BUILDS | NOT_EQUALITY,
        /// Leaves these ops, or those that define these values, in place even if the rewrite leaves them unused.
        Keep = "keep(ops: any)" => BUILDS | NOT_EQUALITY,
        /// A copy that takes these values as further arguments, and so does not capture them.
        Taking = "Region.taking(values: [Value]) -> Region" => BUILDS | NOT_EQUALITY,
        /// The results of an op whose name is computed. `attrs` has its fields too. Each region is `(arguments, terminator,
        /// closure)`, or `none` for an empty one.
        Build = "build(name: string, operands: [Value], attrs: Attr, regions: [any], types: [Type]) -> [Value]" => BUILDS,
        /// In a meaning, the op that it is of. In a replacement, the first root.
        ThisOp = "this_op() -> Op" => BUILDS | NOT_EQUALITY,
        /// The attribute that says no more than that it is there.
        Unit = "unit() -> Attr",
        /// Refuses the whole input.
        Fail = "fail(why: string)" => NOT_EQUALITY,
    }
}

signatures! {
    pub enum Threading {
        /// Visits ops of one block in order. `step(op, so_far)` gives `(replacement, next)`. Gives the last `next`.
        Thread = "[Op].thread(start: any, step: Fn(Op, any)) -> any" => BUILDS | NOT_EQUALITY,
        /// The same for one value and ops anywhere. Called functions, loops and branches on the way come to carry it,
        /// and other functions begin with `start()`.
        ThreadAcross = "[Op].thread_across(type: Type, start: Fn(), step: Fn(Op, any))" => BUILDS | NOT_EQUALITY,
    }
}

signatures! {
    pub enum Editing {
        /// The symbols that its attributes name, with repeats.
        Symbols = "Op.symbols -> [Func]" => NOT_EQUALITY,
        /// A reference to the symbol of that name.
        Symbol = "symbol(name: string) -> Func" => NOT_EQUALITY,
        /// Whether the module has a symbol of that name.
        IsDefined = "Func.is_defined() -> bool" => NOT_EQUALITY,
        /// The stem, with a number if a symbol has that name.
        FreshName = "fresh_name(stem: string) -> string" => NOT_EQUALITY,
        /// What the closure gives, with its ops built before that op.
        Before = "before(op: Op, build: Fn()) -> any" => BUILDS | NOT_EQUALITY,
        /// Sets a field or another attribute. `none` removes it.
        SetAttr = "Op.set_attr(name: string, value: any)" => BUILDS | NOT_EQUALITY,
        /// Replaces all its operands.
        SetOperands = "Op.set_operands(operands: [Value])" => BUILDS | NOT_EQUALITY,
        /// Replaces each of its `symbols`.
        SetSymbols = "Op.set_symbols(symbols: [Func])" => BUILDS | NOT_EQUALITY,
        /// Redirects its uses, but for those that compute `with`.
        ReplaceUses = "Value.replace_uses(with: Value)" => BUILDS | NOT_EQUALITY,
        /// A new private function under a fresh name. It takes values like these, and then its captures.
        Function = "function(name: string, arguments: [any], body: Fn) -> Func" => BUILDS | NOT_EQUALITY,
        /// A private copy under a fresh name.
        Clone = "Func.clone(name: string) -> Func" => BUILDS | NOT_EQUALITY,
        /// Gives it and its references a name, made fresh if another has it.
        Rename = "Func.rename(name: string)" => BUILDS | NOT_EQUALITY,
    }
}

signatures! {
    pub enum Functions {
        /// What it takes.
        ArgumentTypes = "Func.argument_types -> [Type]" => NOT_EQUALITY,
        /// What it gives.
        ResultTypes = "Func.result_types -> [Type]" => NOT_EQUALITY,
        /// The attributes of one argument.
        ArgumentAttrs = "Func.argument_attrs(at: int) -> Attr" => NOT_EQUALITY,
        /// Those of one result.
        ResultAttrs = "Func.result_attrs(at: int) -> Attr" => NOT_EQUALITY,
        /// Whether it is more than a declaration.
        HasBody = "Func.has_body() -> bool" => NOT_EQUALITY,
        /// The terminators that leave it.
        Returns = "Func.returns -> [Op]" => NOT_EQUALITY,
        /// Its references, if each is an op that calls it and no other function. Only then can its signature change.
        Callers = "Func.callers -> [Op]" => NOT_EQUALITY,
        /// Appends an argument, and gives it. Each caller passes `pass(call)`.
        AddArgument = "Func.add_argument(type: Type, attrs: Attr, pass: Fn(Op)) -> Value" => BUILDS | NOT_EQUALITY,
        /// Appends a result, for which each return gives `give(return)`. Gives the new result of each caller.
        AddResult = "Func.add_result(attrs: Attr, give: Fn(Op)) -> [Value]" => BUILDS | NOT_EQUALITY,
        /// Removes those of these that are unused by then.
        DropArguments = "Func.drop_arguments(positions: [int])" => BUILDS | NOT_EQUALITY,
        /// Removes those of these that no caller uses by then.
        DropResults = "Func.drop_results(positions: [int])" => BUILDS | NOT_EQUALITY,
        /// Callers pass `pass(operand)`, and in the body `receive(old, new)` stands for the old argument.
        RetypeArgument = "Func.retype_argument(at: int, type: Type, pass: Fn(Value), receive: Fn(Value, Value))" => BUILDS | NOT_EQUALITY,
        /// Returns give `give(value)`, and after each call `receive(old, new)` stands for the old result.
        RetypeResult = "Func.retype_result(at: int, give: Fn(Value), receive: Fn(Value, Value))" => BUILDS | NOT_EQUALITY,
        /// Replaces the attributes of one argument.
        SetArgumentAttrs = "Func.set_argument_attrs(at: int, attrs: Attr)" => BUILDS | NOT_EQUALITY,
        /// Replaces those of one result.
        SetResultAttrs = "Func.set_result_attrs(at: int, attrs: Attr)" => BUILDS | NOT_EQUALITY,
        /// Replaces the body, and the signature by that of the new one. Callers are the rule's to mend.
        SetBody = "Func.set_body(arguments: [any], body: Fn)" => BUILDS | NOT_EQUALITY,
    }
}

signatures! {
    pub enum Linking {
        /// The modules that `--link` names.
        Linked = "linked() -> [string]",
        /// The symbols that this module defines.
        SymbolNames = "string.symbol_names() -> [string]",
        /// This module's own attributes.
        ModuleAttrs = "string.module_attrs() -> Attr",
        /// Its version if it is a portable artifact, and otherwise `none`.
        PortableVersion = "string.portable_version() -> any",
        /// Private copies of these symbols, renamed where names clash.
        Import = "import(module: string, symbols: [string]) -> [Func]" => BUILDS | NOT_EQUALITY,
        /// A portable artifact of these, the first as `@main`. `attrs(op)` gives the discardable attributes of each
        /// op's copy.
        Export = "export(symbols: [Func], module_attrs: Attr, version: any, attrs: Fn(Op) -> Attr) -> string",
        /// It, and every symbol that it names, directly or not.
        Reachable = "Func.reachable -> [Func]",
        /// What its results are known to be, given these arguments.
        ResultTypesFor = "Func.result_types_for(arguments: [Value]) -> [Type]" => BUILDS | NOT_EQUALITY,
    }
}

signatures! {
    pub enum Clusters {
        /// These ops, and those of their block that they depend on through ops that pass the test.
        Upstream = "[T].upstream(test: Fn(Op) -> bool) -> [Op]" => NOT_EQUALITY,
        /// These ops, and those of their block that depend on them through ops that pass the test.
        Downstream = "[T].downstream(test: Fn(Op) -> bool) -> [Op]" => NOT_EQUALITY,
        /// It, and the pure ops connected to it that pass the test, as far as they can be one op without a cycle.
        Cluster = "Op.cluster(test: Fn(Op) -> bool) -> [Op]" => NOT_EQUALITY,
        /// The values that these ops use but don't define.
        Inputs = "[T].inputs -> [Value]" => NOT_EQUALITY,
        /// The results of these ops that others use.
        Outputs = "[T].outputs -> [Value]" => NOT_EQUALITY,
        /// A region with copies of these ops. It captures the inputs that are not among its arguments.
        ToRegion = "[T].to_region(arguments: [Value], yields: [Value]) -> Region" => BUILDS | NOT_EQUALITY,
        /// Replaces these ops by what the closure builds at one of them: a value for each of their `outputs`.
        ReplaceAt = "[T].replace_at(member: Op, with: Fn())" => BUILDS | NOT_EQUALITY,
    }
}
