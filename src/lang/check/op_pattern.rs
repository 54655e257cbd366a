//! Patterns that look like calls: ops, classes, `pat`s and the built-in ones.

use dsl::ast::{self, ExprKind as Syntax, ItemKind};
use ir::Name;
use ir::ops::{Comparison, OpDef, Operator, Purpose, Traits};

use super::Namespace;
use super::body::{Binding, Body};
use super::expr::is_spread;
use super::pattern::count_nodes;
use crate::lang::declaration::FieldInfo;
use crate::lang::tree::{Head, Item, Literal, OpPattern, Operands, Others, Pattern, PatternKind};
use crate::lang::ty::{Kind, Ty, cases_of};

const BUILT_IN_PATTERNS: [&str; 4] = ["splat", "values", "expanded", "tensor"];

/// Whether there is one argument for each operand of the op's definition, as opposed to a flat list.
pub(super) fn is_grouped(def: &OpDef, arguments: &[ast::Expr]) -> bool {
    def.is_known() && arguments.len() == def.operands.len() && !arguments.iter().any(is_spread)
}

impl Body<'_, '_> {
    /// Any op that the file's dialect has for the operator. `-x` is also `0 - x` where no op negates.
    pub fn operator_pattern(
        &mut self,
        operator: Operator,
        operands: &[&ast::Expr],
        at: ast::Span,
        subject: Ty,
    ) -> PatternKind {
        self.expect(at, Kind::Value.into(), subject);
        let operands: Vec<Pattern> = operands.iter().map(|operand| self.pattern(operand, Kind::Value.into())).collect();
        let (library, span) = (&self.checker.library, self.span(at));
        let dialect = library.files[self.file].operators;
        let serving = |operator| {
            Vec::from_iter(library.registry.serving(Purpose::Operator(operator), dialect).map(|def| def.name))
        };
        let mut forms = vec![(serving(operator), operands.clone())];
        if operator == Operator::Negate
            && let Some(subtract) = library.registry.subtraction_that_negates(dialect)
        {
            let zero = Pattern { kind: PatternKind::Equal(self.literal(Literal::Int(0), at)), span };
            forms.push((vec![subtract], [zero].into_iter().chain(operands).collect()));
        }
        forms.retain(|(ops, _)| !ops.is_empty());
        let forms = forms.into_iter().map(|(ops, operands)| Pattern { kind: self.any_of(ops, operands, at), span });
        let forms = forms.collect();
        self.one_of(forms, at)
    }

    /// `a < b` matches `b > a` too.
    pub fn comparison_pattern(&mut self, comparison: Comparison, sides: [&ast::Expr; 2], at: ast::Span) -> PatternKind {
        let [lhs, rhs] = sides.map(|side| self.pattern(side, Kind::Value.into()));
        if self.is_too_large {
            return PatternKind::Any;
        }
        let (library, span, mut forms) = (&self.checker.library, self.span(at), Vec::new());
        for (comparison, operands) in [(comparison, [&lhs, &rhs]), (comparison.mirrored(), [&rhs, &lhs])] {
            for [op, field, case] in library.registry.comparing(comparison, library.files[self.file].operators) {
                let case = Pattern { kind: PatternKind::Equal(self.literal(Literal::Case(case), at)), span };
                let op = OpPattern {
                    head: Head::Named(op),
                    operands: Operands::Grouped(operands.map(Pattern::clone).into()),
                    fields: vec![(field, case)],
                    attrs: Vec::new(),
                    others: Others::MustBeDefault,
                    results: None,
                };
                forms.push(Pattern { kind: PatternKind::Op(Box::new(op)), span });
            }
        }
        self.grow(forms.iter().skip(1).map(count_nodes).sum(), at);
        self.one_of(forms, at)
    }

    fn one_of(&mut self, mut forms: Vec<Pattern>, at: ast::Span) -> PatternKind {
        if forms.is_empty() {
            let dialect = self.checker.library.files[self.file].operators;
            self.error(at, format!("`{dialect}` has no op for this operator"), "name an op instead");
        }
        if forms.len() == 1 { forms.remove(0).kind } else { PatternKind::Either(forms) }
    }

    fn any_of(&mut self, ops: Vec<Name>, operands: Vec<Pattern>, at: ast::Span) -> PatternKind {
        let (head, operands) = match ops[..] {
            [only] => (Head::Named(only), Operands::Grouped(operands)),
            _ => {
                let head = Head::Class { slot: self.new_slot("", Kind::OpName.into(), at), members: Some(ops.into()) };
                (head, Operands::Flat(operands.into_iter().map(Item::One).collect()))
            }
        };
        let (fields, attrs, others) = (Vec::new(), Vec::new(), Others::MustBeDefault);
        PatternKind::Op(Box::new(OpPattern { head, operands, fields, attrs, others, results: None }))
    }

    pub fn call_pattern(&mut self, call: &ast::Call, at: ast::Span, subject: Ty) -> PatternKind {
        let arguments = call.arguments.as_deref().unwrap_or_default();
        let callee_span = self.span(call.callee.span);
        let name = match &call.callee.kind {
            Syntax::Str(quoted) => return self.op_pattern(Head::Named(Name::new(quoted)), call, at, subject),
            Syntax::Name(name) => name.clone(),
            _ => match self.path(&call.callee) {
                Some(path) => path,
                None => return self.not_a_pattern(at),
            },
        };
        if let Some(Binding::Generic { slot, members }) = self.local(&name).cloned() {
            return self.op_pattern(Head::Class { slot, members }, call, at, subject);
        }
        if self.checker.is_class(self.file, &name) {
            let members = self.checker.class(self.file, &ast::Ident { text: name, span: call.callee.span });
            let slot = self.new_slot("", Kind::OpName.into(), at);
            return self.op_pattern(Head::Class { slot, members }, call, at, subject);
        }
        let item = self.checker.peek(self.file, Namespace::Values, &name);
        if let Some(pat) = item.filter(|found| matches!(found.item.kind, ItemKind::Pat { .. })) {
            self.checker.resolve(callee_span, Namespace::Values, &name);
            if call.fields.is_some() {
                self.error(at, format!("`{name}` is a `pat`, and has no fields"), "pass them as arguments");
            }
            return self.expand(pat, arguments, at, subject);
        }
        let ints = Ty::from(Kind::Int).list();
        match (name.as_str(), arguments) {
            ("splat", [scalar]) => PatternKind::Splat(self.boxed_pattern(scalar, Kind::Scalar)),
            ("values", [list]) => PatternKind::Values(self.boxed_pattern(list, Ty::ANY.list())),
            ("expanded", [source, axes]) => PatternKind::Expanded {
                source: self.boxed_pattern(source, Kind::Value),
                axes: self.boxed_pattern(axes, ints),
            },
            ("tensor", [shape, elem]) => PatternKind::Tensor {
                shape: self.boxed_pattern(shape, ints),
                elem: self.boxed_pattern(elem, Kind::Type),
            },
            _ => {
                let op = self.checker.op(callee_span, &name);
                if op.is_none() && BUILT_IN_PATTERNS.contains(&name.as_str()) {
                    self.error(at, format!("`{name}` is given the wrong number of arguments"), "used here");
                } else if op.is_none() && item.is_some() {
                    self.error(at, format!("`{name}` is not a pattern"), "only a `pat` can be matched");
                } else if op.is_none() {
                    let mut candidates = self.checker.op_spellings(self.file);
                    candidates.extend(BUILT_IN_PATTERNS.map(String::from));
                    self.checker.unknown(callee_span, "op", &name, Namespace::Values, candidates);
                }
                // Without the op, its arguments still bind the names that the rest of the arm uses.
                let unknown = || Head::Class { slot: self.new_slot("", Kind::OpName.into(), at), members: None };
                let head = op.map_or_else(unknown, Head::Named);
                self.op_pattern(head, call, at, subject)
            }
        }
    }

    fn op_pattern(&mut self, head: Head, call: &ast::Call, at: ast::Span, subject: Ty) -> PatternKind {
        if !subject.is(Kind::Func) {
            self.expect(at, Kind::Value.into(), subject);
        }
        let arguments = call.arguments.as_deref().unwrap_or_default();
        let op = if let Head::Named(op) = head { Some(op) } else { None };
        let members = head.members().unwrap_or_default().to_vec();
        // The runs of segmented ops can't be told apart in a flat list.
        let library = &self.checker.library;
        let are_runs =
            |&member: &Name| library.def(member).has(Traits::SEGMENTED) && is_grouped(library.def(member), arguments);
        let model = op.or(members.first().copied().filter(|_| members.iter().all(are_runs)));
        let operands = match model.and_then(|op| self.operand_types(op, arguments, at)) {
            Some(types) => {
                Operands::Grouped(arguments.iter().zip(types).map(|(operand, ty)| self.pattern(operand, ty)).collect())
            }
            None => Operands::Flat(
                self.item_patterns(arguments, if members.is_empty() { Ty::ANY } else { Kind::Value.into() }),
            ),
        };
        let results = call.results.as_ref().map(|results| self.pattern(results, Ty::ANY));
        let mut pattern =
            OpPattern { head, operands, fields: Vec::new(), attrs: Vec::new(), others: Others::MustBeDefault, results };
        for field in call.fields.iter().flatten() {
            match field {
                ast::Field::Named(name, value) => {
                    let ty = self.field_of(&members, name, value).map_or(Ty::ANY, |field| field.ty);
                    pattern.fields.push((Name::new(&name.text), self.pattern(value, ty)));
                }
                ast::Field::Quoted(name, value) => {
                    pattern.attrs.push((Name::new(&name.text), self.pattern(value, Ty::ANY)))
                }
                ast::Field::Ignored(_) => pattern.others = Others::Dropped,
                ast::Field::Rest(ast::Expr { kind: Syntax::Name(name), span }) => {
                    pattern.others = Others::Bound(self.bind_name(name, Kind::Fields(op).into(), *span).slot());
                }
                ast::Field::Rest(other) => self.error(other.span, "expected a name after `..`", "not a name"),
            }
        }
        if let (Some(op), Others::MustBeDefault) = (op, pattern.others) {
            let named: Vec<Name> = pattern.fields.iter().map(|(name, _)| *name).collect();
            self.require_fields(op, &named, at, true);
        }
        PatternKind::Op(Box::new(pattern))
    }

    /// The type of each argument, if they line up with the op's operands. Reports a count that can't fit.
    pub fn operand_types(&mut self, op: Name, arguments: &[ast::Expr], at: ast::Span) -> Option<Vec<Ty>> {
        let def = self.checker.library.def(op);
        let value = Ty::from(Kind::Value);
        if is_grouped(def, arguments) {
            return Some(def.operands.iter().map(|group| if group.variadic { value.list() } else { value }).collect());
        }
        let open = |argument: &ast::Expr| matches!(argument.kind, Syntax::Spread(_) | Syntax::Successor { .. });
        let fixed = def.operands.iter().filter(|group| !group.variadic).count();
        let fits = arguments.len() >= fixed && fixed < def.operands.len();
        if !fits && !arguments.iter().any(open) {
            let names = itertools::join(def.operands.iter().map(|group| group.name), ", ");
            self.error(at, format!("`{op}` takes the operands ({names})"), format!("{} given", arguments.len()));
        }
        None
    }

    /// The field of that name in one of `ops`. Reports one that none has, or a case that it lacks.
    pub fn field_of(&mut self, ops: &[Name], name: &ast::Ident, value: &ast::Expr) -> Option<FieldInfo> {
        let schemas = ops.iter().map(|&op| self.checker.library.def(op));
        if ops.is_empty() || schemas.clone().any(|def| !def.is_known()) {
            return None;
        }
        let fields: Vec<FieldInfo> = schemas.flat_map(|def| self.checker.library.fields(def)).collect();
        let Some(&field) = fields.iter().find(|field| field.name == name.text.as_str()) else {
            let owner = if let [op] = ops { format!("`{op}` has no") } else { "no op of this class has a".into() };
            let names = || itertools::Itertools::unique(fields.iter().map(|field| field.name.as_str()));
            let report =
                self.checker.report(self.span(name.span), format!("{owner} field `{}`", name.text), "unknown field");
            let report = report.note(format!("the fields are: {}", itertools::join(names(), ", ")));
            self.checker.errors.push(report.suggest(&name.text, names()));
            return None;
        };
        let cases = field.kind.map(cases_of).unwrap_or_default();
        if let Syntax::Name(case) = &value.kind
            && !cases.is_empty()
            && self.checker.cases.iter().copied().any(|known| known == case && known.starts_with(char::is_uppercase))
            && !cases.contains(&case.as_str())
        {
            self.error(
                value.span,
                format!("`{}` has no case `{case}`", name.text),
                format!("one of {}", cases.join(", ")),
            );
        }
        Some(field)
    }

    /// Reports the fields of `op` that have no default and are not among `named`.
    pub fn require_fields(&mut self, op: Name, named: &[Name], at: ast::Span, in_pattern: bool) {
        let needed =
            |field: &FieldInfo| !(field.optional || named.contains(&field.name) || in_pattern && field.is_in_results());
        let missing = self
            .checker
            .library
            .fields(self.checker.library.def(op))
            .filter(needed)
            .filter(|field| field.name != "operandSegmentSizes");
        let missing = itertools::join(missing.map(|field| format!("`{}`", field.name)), ", ");
        if !missing.is_empty() {
            let report =
                self.checker.report(self.span(at), format!("`{op}` needs {missing}"), "there is no default for that");
            let help = if in_pattern {
                "name it, keep it with `..rest`, or drop it with `..`"
            } else {
                "give it, or pass `..rest`"
            };
            self.checker.errors.push(report.help(help));
        }
    }
}
