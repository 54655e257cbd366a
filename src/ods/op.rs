//! One op's record, as an `op` item.

use itertools::Itertools;

use super::fields::{self, quoted};
use super::records::{MOST_DEPTH, Record};

/// The words that cannot name anything in a rule file.
const RESERVED: [&str; 10] = ["if", "else", "for", "in", "let", "true", "false", "inf", "nan", "_"];

/// Traits by their names in C++, with the attribute that says the same.
const TRAITS: [(&str, &str); 3] =
    [("IsTerminator", "terminator"), ("IsIsolatedFromAbove", "isolated"), ("AttrSizedOperandSegments", "segments")];

/// An operand or a result.
struct Typed<'a> {
    name: String,
    constraint: Record<'a>,
    is_run: bool,
    is_optional: bool,
}

#[derive(Default)]
pub struct Draft {
    pub name: String,
    pub format: Option<String>,
    pub losses: Vec<String>,
    /// Why there can be no item.
    obstacle: Option<String>,
    attributes: Vec<String>,
    result_names: Option<String>,
    operands: Vec<String>,
    fields: Vec<String>,
    /// From `->` on.
    tail: String,
}

/// A name that a rule file can use, for one of an op's operands, results or regions.
fn usable(name: &str, stem: &str, position: usize) -> String {
    match name {
        "" => format!("{stem}{position}"),
        _ if RESERVED.contains(&name) || ir::Elem::from_keyword(name).is_some() => format!("{name}_"),
        _ => name.into(),
    }
}

impl<'a> Typed<'a> {
    fn new((position, (name, constraint)): (usize, (&str, Record<'a>)), stem: &str) -> Typed<'a> {
        let (is_optional, name) = (constraint.is("Optional"), usable(name, stem, position));
        let is_run = is_optional || constraint.is("Variadic");
        Typed {
            name,
            constraint: constraint.record("baseType").filter(|_| is_run).unwrap_or(constraint),
            is_run,
            is_optional,
        }
    }

    fn sort(&self) -> Option<String> {
        let is_tensor =
            ["TensorOf", "RankedTensorOf", "UnrankedTensorOf"].iter().any(|class| self.constraint.is(class));
        let says = |word| self.constraint.text("summary").contains(word);
        let sort =
            match (says("float"), says("integer") && !says(" 1-bit"), says("complex") || says("quant") || says(" or "))
            {
                (true, false, false) => "Float",
                (false, true, false) => "Int",
                _ => "Tensor",
            };
        self.constraint.scalar_type().or(is_tensor.then(|| sort.into()))
    }
}

/// In strings that each fit on a line.
fn format_attribute(format: &str) -> String {
    let join = |line: String, word: String| {
        if line.len() + word.len() < 100 { Ok(line + " " + &word) } else { Err((line, word)) }
    };
    // A literal may be a space, which is all the same between two strings.
    format!("format({})", format.split(' ').map_into().coalesce(join).map(|line: String| quoted(&line)).join(", "))
}

fn traits(owner: Record<'_>, depth: usize) -> Vec<Record<'_>> {
    let inner = |own| if depth < MOST_DEPTH { traits(own, depth + 1) } else { Vec::new() };
    owner.records("traits").flat_map(|own| if own.is("TraitList") { inner(own) } else { vec![own] }).collect()
}

impl Draft {
    pub fn of(op: Record<'_>) -> Draft {
        let dialect = op.record("opDialect").map_or("", |dialect| dialect.text("name"));
        let mut draft = Draft { name: format!("{dialect}.{}", op.text("opName")), ..Draft::default() };
        let (operands, attributes): (Vec<_>, Vec<_>) =
            op.arguments("arguments").partition(|(_, it)| it.is("TypeConstraint"));
        let operands = operands.into_iter().enumerate().map(|operand| Typed::new(operand, "operand")).collect_vec();
        let results = op.arguments("results").enumerate().map(|result| Typed::new(result, "result")).collect_vec();
        let traits = traits(op, 0);
        draft.take_operands(&operands);
        attributes.iter().for_each(|&(name, attr)| draft.take_field(name, attr));
        draft.take_traits(&traits, &operands, attributes.iter().map(|(name, _)| *name).exactly_one().ok());
        draft.take_format(op, &results);
        draft.take_results(&traits, &operands, &results);
        draft.take_regions(op, &traits);
        draft.take_verifier(&traits, &operands);
        if op.arguments("successors").next().is_some() {
            draft.obstacle = Some("it has successors".into());
        }
        if op.flag("hasVerifier") || op.flag("hasRegionVerifier") {
            draft.losses.push("its verifier is in C++".into());
        }
        draft
    }

    pub fn item(&self) -> Result<String, String> {
        self.obstacle.clone().map_or(Ok(()), Err)?;
        let Draft { name, tail, .. } = self;
        let syntax = self
            .format
            .iter()
            .flat_map(|format| self.result_names.clone().into_iter().chain([format_attribute(format)]));
        let lines = Some(self.attributes.join(", ")).filter(|line| !line.is_empty()).into_iter().chain(syntax);
        let fields = if self.fields.is_empty() { String::new() } else { format!("{{{}}}", self.fields.join(", ")) };
        Ok(format!(
            "{}op {name}({}){fields}{tail};\n",
            lines.map(|line| format!("#[{line}]\n")).join(""),
            self.operands.join(", ")
        ))
    }

    fn take_operands(&mut self, operands: &[Typed<'_>]) {
        for operand in operands {
            let sort = operand.sort().map(|sort| format!(": {sort}")).unwrap_or_default();
            self.operands.push(format!("{}{}{sort}", if operand.is_run { ".." } else { "" }, operand.name));
        }
        let is_exact = |it: &&Typed<'_>| {
            it.constraint.scalar_type().is_some() || ["AnyType", "AnyTensor"].contains(&it.constraint.name())
        };
        let loosened = operands
            .iter()
            .filter(|operand| !is_exact(operand))
            .map(|operand| format!("`{}`", operand.name))
            .join(", ");
        self.losses.extend((!loosened.is_empty()).then(|| format!("more types are taken for {loosened}")));
    }

    fn take_field(&mut self, name: &str, attr: Record<'_>) {
        let ((kind, is_looser), has_default) = (fields::kind(attr), !attr.text("defaultValue").is_empty());
        let default = fields::default(attr, &kind).filter(|_| has_default);
        self.losses.extend(is_looser.then(|| format!("more values are taken for `{name}`")));
        self.losses.extend((has_default && default.is_none()).then(|| format!("the default of `{name}` is in C++")));
        let default = match default {
            _ if kind == "Unit" => " = false".into(),
            Some(default) => format!(" = {default}"),
            None if has_default || attr.flag("isOptional") => " = none".into(),
            None => String::new(),
        };
        self.fields.push(format!("{name}: {kind}{default}"));
    }

    fn take_traits(&mut self, traits: &[Record<'_>], operands: &[Typed<'_>], only_field: Option<&str>) {
        let has = |name: &str| traits.iter().any(|own| own.name() == name || own.text("trait") == name);
        let is_pure = has("NoMemoryEffect") || has("RecursiveMemoryEffects");
        let is_safe = has("AlwaysSpeculatableImplTrait") || has("RecursivelySpeculatableImplTrait");
        let is_commutative =
            has("IsCommutative") && operands.len() == 2 && operands.iter().all(|operand| !operand.is_run);
        let own = [(is_pure, "pure"), (is_pure && !is_safe, "may_trap"), (is_commutative, "commutative")];
        let all = own.into_iter().chain(TRAITS.map(|(name, attribute)| (has(name), attribute)));
        self.attributes.extend(all.filter(|(holds, _)| *holds).map(|(_, attribute)| attribute.into()));
        self.attributes.extend(only_field.filter(|_| has("ConstantLike")).map(|field| format!("constant({field})")));
    }

    fn take_format(&mut self, op: Record<'_>, results: &[Typed<'_>]) {
        if op.flag("hasCustomAssemblyFormat") {
            self.losses.push("no syntax: it is written in C++".into());
        }
        let renamed = |part: &str| {
            let (name, rest) =
                part.split_at(part.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(part.len()));
            usable(name, "", 0) + rest
        };
        let format = op.text("assemblyFormat").split_whitespace().join(" ");
        let parts = format
            .split('$')
            .enumerate()
            .map(|(position, part)| if position == 0 { part.into() } else { renamed(part) });
        self.format = Some(parts.collect_vec().join("$")).filter(|format| !format.is_empty());
        let name = |result: &Typed<'_>| if result.is_run { format!("[{}]", result.name) } else { result.name.clone() };
        let needs_names = results.len() > 1 || results.iter().any(|result| result.is_run);
        self.result_names = needs_names.then(|| format!("results({})", results.iter().map(name).join(", ")));
    }

    fn take_results(&mut self, traits: &[Record<'_>], operands: &[Typed<'_>], results: &[Typed<'_>]) {
        let stated = if self.fields.iter().any(|field| field.starts_with("types:")) { "result_types" } else { "types" };
        let derived = results.iter().map(|result| derived_type(traits, operands, result)).collect_vec();
        let is_shown = |format: &str, result: &Typed<'_>| {
            let words = format.split(|next: char| !next.is_alphanumeric() && !"$_".contains(next));
            words.into_iter().any(|word| word == "results" || word.strip_prefix('$') == Some(&result.name))
        };
        let is_lost = |format: &mut String| {
            results.iter().zip(&derived).any(|(result, ty)| ty.is_none() && !is_shown(format, result))
        };
        if self.format.take_if(is_lost).is_some() {
            self.losses.push("no syntax: C++ infers a result type that the format leaves out".into());
        }
        if derived.contains(&None) {
            self.fields.push(format!("{stated}: ResultTypes"));
        }
        let each =
            derived.into_iter().enumerate().map(|(at, ty)| ty.unwrap_or_else(|| format!("{stated}[{at}]"))).join(", ");
        self.tail = match results {
            [] => String::new(),
            _ if results.iter().any(|result| result.is_run) => format!(" -> {stated}"),
            [_] => format!(" -> {each}"),
            _ => format!(" -> [{each}]"),
        };
    }

    fn take_regions(&mut self, op: Record<'_>, traits: &[Record<'_>]) {
        for (position, (name, region)) in op.arguments("regions").enumerate() {
            let name = usable(name, "region", position);
            self.fields.push(format!("{}{name}: Region([])", if region.is("VariadicRegion") { ".." } else { "" }));
            self.losses.push(format!("the arguments of `{name}` are not known"));
        }
        let class = traits
            .iter()
            .find_map(|own| own.text("trait").strip_prefix("SingleBlockImplicitTerminator<")?.strip_suffix('>'));
        let class = class.and_then(|class| class.rsplit("::").next());
        let is_named =
            |other: &Record<'_>| Some(other.name().split_once('_').map_or(other.name(), |(_, own)| own)) == class;
        if let (Some(terminator), Some((dialect, _))) = (op.others("Op").find(is_named), self.name.split_once('.')) {
            self.tail += &format!(" yields {dialect}.{}", terminator.text("opName"));
        }
    }

    fn take_verifier(&mut self, traits: &[Record<'_>], operands: &[Typed<'_>]) {
        let optional =
            operands.iter().filter(|operand| operand.is_optional).map(|operand| format!("{}.len() <= 1", operand.name));
        let same =
            |own| same_types(own, operands).into_iter().tuple_windows().map(|(a, b)| format!("{a}.type == {b}.type"));
        let clauses = optional.chain(traits.iter().copied().flat_map(same)).unique().join(" && ");
        if !clauses.is_empty() {
            self.tail += &format!(" if {clauses}");
        }
    }
}

/// The single operands that a trait gives one type.
fn same_types<'t>(own: Record<'_>, operands: &'t [Typed<'_>]) -> Vec<&'t str> {
    let is_among = |operand: &&Typed<'_>| match own.text("trait") {
        "SameOperandsAndResultType" | "SameTypeOperands" => true,
        _ => own.is("AllTypesMatch") && own.texts("values").any(|name| usable(name, "", 0) == operand.name),
    };
    operands.iter().filter(|operand| !operand.is_run).filter(is_among).map(|operand| operand.name.as_str()).collect()
}

/// The type of a result in terms of the operands, if its constraint or a trait gives it.
fn derived_type(traits: &[Record<'_>], operands: &[Typed<'_>], result: &Typed<'_>) -> Option<String> {
    let by_trait = |&own: &Record<'_>| {
        if own.text("trait") == "SameOperandsAndResultType" || own.texts("values").any(|name| name == result.name) {
            return same_types(own, operands).first().map(|operand| format!("{operand}.type"));
        }
        let is_source = |operand: &&Typed<'_>| !operand.is_run && operand.name == usable(own.text("lhs"), "", 0);
        let source = &operands.iter().find(is_source).filter(|_| own.text("rhs") == result.name)?.name;
        match own.text("transformer") {
            "$_self" => Some(format!("{source}.type")),
            code if code.ends_with("($_self).getElementType()") => Some(format!("{source}.elem")),
            code if code.ends_with("getI1SameShape($_self)") => Some(format!("{source}.with_elem(i1)")),
            _ => None,
        }
    };
    result.constraint.scalar_type().or_else(|| traits.iter().find_map(by_trait)).filter(|_| !result.is_run)
}
