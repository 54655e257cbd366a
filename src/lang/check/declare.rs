//! `op` items. Their outlines come first, so that any item can name any op.

use std::sync::Arc;

use dsl::ast::{self, AttributeArgument, ExprKind as Syntax, ItemKind};
use ir::ops::{
    Absent, DialectTraits, Field, FieldKind, OpDef, OperandDef, Operator, Provenance, Purpose, RegionDef, Traits,
};
use ir::{Elem, Name, Types};
use mlir::text::CustomForm;

use super::body::Body;
use super::encodings::FIELD_KINDS;
use super::{Checker, Namespace, span};
use crate::lang::declaration::{Declaration, DeclaredField, Domain, Sort};
use crate::lang::library::FileId;
use crate::lang::tree::{Expr, ExprKind, Literal};
use crate::lang::ty::{Kind, Ty};

const SORTS: [(&str, Sort); 6] = [
    ("Value", Sort::Any),
    ("Tensor", Sort::Tensor),
    ("Float", Sort::Float),
    ("Int", Sort::Int),
    ("Bool", Sort::Bool),
    ("Number", Sort::Number),
];

const TRAITS: [(&str, Traits); 10] = [
    ("pure", Traits::PURE),
    ("commutative", Traits::COMMUTATIVE),
    ("terminator", Traits::TERMINATOR),
    ("isolated", Traits::ISOLATED),
    ("may_trap", Traits::MAY_TRAP),
    ("loop", Traits::LOOP),
    ("branch", Traits::BRANCH),
    ("segments", Traits::SEGMENTED),
    ("rearranges", Traits::REARRANGES),
    ("transposes", Traits::REARRANGES.union(Traits::TRANSPOSES)),
];

/// What a bare `#[format]` stands for.
const USUAL_FORMAT: &str = "operands attr-dict `:` functional-type(operands, results)";

type MakeDomain = fn(Expr) -> Domain;

impl<'a> Checker<'a> {
    /// Enters the op with its operands and the kinds of its fields, but no expression.
    pub(super) fn declare_op(&mut self, file: FileId, item: &'a ast::Item) {
        let ItemKind::Op(op) = &item.kind else { return };
        let (name, at) = (Name::new(&op.name.text), span(file, op.name.span));
        if !op.name.text.contains('.') {
            return self.error(at, "an op's name starts with its dialect", "as in `acme.gelu`");
        }
        let is_redeclarable = self.library.registry.dialect_is(name, DialectTraits::REDECLARABLE);
        if self.library.def(name).is_native() && !is_redeclarable {
            return self.error(at, format!("`{name}` is built in"), "it cannot be declared again");
        }
        let is_bundled = |file: FileId| self.library.files[file].bundled.is_some();
        match self.library.declarations.get(&name).map(|earlier| earlier.span) {
            // A user's declaration stands in for a bundled one.
            Some(earlier) if is_bundled(file) && !is_bundled(earlier.file) => return,
            Some(earlier) if is_bundled(file) == is_bundled(earlier.file) => {
                let report = self.report(at, format!("`{name}` is declared twice"), "again here");
                return self.errors.push(self.library.label(report, earlier, "first here"));
            }
            _ => {}
        }
        let mut body = Body::new(self, file);
        let declaration = body.outline(item, op, false);
        let def = body.entry(item, op, &declaration);
        Arc::make_mut(&mut self.library.registry).define(def);
        self.library.declarations.insert(name, declaration);
    }

    pub(super) fn define_op(&mut self, file: FileId, item: &ast::Item, op: &ast::OpDeclaration) {
        let name = Name::new(&op.name.text);
        if self.library.declarations.get(&name).is_none_or(|declared| declared.span != span(file, op.name.span)) {
            return;
        }
        let mut body = Body::new(self, file);
        let mut declaration = body.outline(item, op, true);
        declaration.verifier = op.verifier.as_ref().map(|verifier| body.guard(verifier)).unwrap_or_default();
        declaration.results = op.results.as_ref().map(|results| body.expr(results).0);
        declaration.meaning = op.meaning.as_ref().map(|meaning| body.expr(meaning).0);
        declaration.pure_if =
            item.attributes.iter().find_map(purity_condition).map(|test| body.expr_of(test, Kind::Bool));
        declaration.choices = body.choices(item, op);
        declaration.slots = body.slots.len();
        self.library.declarations.insert(name, declaration);
    }
}

impl Body<'_, '_> {
    /// Operands and fields. Unless `whole`, expressions in them are left for later.
    fn outline(&mut self, item: &ast::Item, op: &ast::OpDeclaration, whole: bool) -> Declaration {
        let value = Ty::from(Kind::Value);
        for operand in &op.operands {
            self.declare(&operand.name.text, if operand.variadic { value.list() } else { value }, operand.name.span);
        }
        let slots: Vec<_> =
            op.fields.iter().map(|field| self.declare(&field.name.text, Ty::ANY, field.name.span)).collect();
        let declare = |(field, slot): (&ast::Parameter, usize)| {
            let (domain, encoding) =
                field.ty.as_ref().map_or((Domain::Plain(FieldKind::Any), None), |ty| self.domain(ty, whole));
            let declared = DeclaredField {
                name: Name::new(&field.name.text),
                kind: match domain {
                    Domain::Plain(kind) => Some(kind),
                    Domain::Region(_) => None,
                    _ => encoding.or(Some(FieldKind::Any)),
                },
                is_encoded: encoding.is_some(),
                domain,
                variadic: field.variadic,
                default: field.default.as_ref().map(|default| self.deferred(default, whole)),
            };
            if declared.variadic && declared.kind.is_some() {
                self.error(field.name.span, "only a region can be repeated", "for a list, write `name: [int]`");
            }
            self.slots[slot].ty = declared.ty();
            declared
        };
        let fields = op.fields.iter().zip(slots).map(declare).collect();
        Declaration {
            name: Name::new(&op.name.text),
            doc: item.doc.clone(),
            span: self.span(op.name.span),
            sorts: op
                .operands
                .iter()
                .map(|operand| operand.ty.as_ref().map_or(Sort::Any, |ty| self.sort(ty)))
                .collect(),
            fields,
            results: None,
            verifier: Vec::new(),
            meaning: None,
            pure_if: None,
            target: item.attributes.iter().find_map(call_target),
            choices: Vec::new(),
            slots: 0,
        }
    }

    /// The op as the registry has it. Any syntax that a dialect has for it stays.
    fn entry(&mut self, item: &ast::Item, op: &ast::OpDeclaration, declaration: &Declaration) -> OpDef {
        let lasting = |name: &ast::Ident| Name::new(&name.text).as_str();
        let operand =
            |operand: &ast::Parameter| OperandDef { name: lasting(&operand.name), variadic: operand.variadic };
        let old = self.checker.library.def(declaration.name);
        // A template must know the op as its own dialect does.
        let has_template = old.interfaces.get::<CustomForm>().is_some_and(|form| form.template(old).is_some());
        let interfaces = match old.is_known() || has_template {
            true if has_template => old.interfaces.only::<CustomForm>(),
            true => Default::default(),
            false => old.interfaces.clone(),
        };
        let mut def = OpDef {
            interfaces,
            result_names: old.result_names,
            provenance: Provenance::Declared,
            operands: op.operands.iter().map(operand).collect(),
            results: op.results.as_ref().is_some_and(|results| self.is_one_type(results)).then_some(1),
            ..OpDef::unknown(declaration.name.as_str())
        };
        for field in &declaration.fields {
            let absent = if field.default.is_some() { Absent::Allowed } else { Absent::Invalid };
            match field.kind {
                Some(kind) => def.fields.push(Field { name: field.name, kind, absent, member: None }),
                None => def.regions.push(RegionDef {
                    variadic: field.variadic,
                    terminator: op.terminator.as_ref().map(lasting),
                    ..RegionDef::new(field.name.as_str(), "", |_| Ok(Types::new()))
                }),
            }
        }
        item.attributes.iter().for_each(|attribute| self.apply_trait(attribute, declaration, &mut def));
        self.apply_format(item, op, &mut def);
        def
    }

    /// `#[format("…")]`, with the names that `#[results(a, [b])]` gives.
    fn apply_format(&mut self, item: &ast::Item, op: &ast::OpDeclaration, def: &mut OpDef) {
        let named = |name: &str| item.attributes.iter().find(|attribute| attribute.name.text == name);
        let Some(attribute) = named("format") else { return };
        let parts: Option<Vec<&str>> = attribute.arguments.iter().map(|part| plain(part).and_then(string)).collect();
        let Some(parts) = parts else { return self.error(attribute.span, "`format` takes strings", "here") };
        let format = if parts.is_empty() { USUAL_FORMAT.into() } else { parts.join(" ") };
        let results = named("results")
            .map(|results| results.arguments.iter().map(|it| result(plain(it)?)).collect::<Option<Vec<_>>>());
        let form = match results {
            Some(None) => Err("`results` takes names, with a list in brackets".into()),
            _ => CustomForm::checked(def, &format, results.flatten().or(op.results.is_none().then(Vec::new))),
        };
        match form {
            Ok(form) => def.interfaces.insert(form),
            Err(why) => self.error(attribute.span, format!("this format cannot be used: {why}"), "here"),
        }
    }

    /// `#[fuzz(name in choices)]`
    fn choices(&mut self, item: &ast::Item, op: &ast::OpDeclaration) -> Vec<(usize, Expr)> {
        let mut choices = Vec::new();
        for attribute in item.attributes.iter().filter(|attribute| attribute.name.text == "fuzz") {
            for argument in &attribute.arguments {
                let slot =
                    |name: &ast::Ident| op.operands.iter().chain(&op.fields).position(|it| it.name.text == name.text);
                match argument {
                    AttributeArgument::In(name, list) if let Some(slot) = slot(name) => {
                        choices.push((slot, self.expr(list).0))
                    }
                    _ => self.error(attribute.span, "`fuzz` takes `name in choices`", "for an operand or a field"),
                }
            }
        }
        choices
    }

    fn apply_trait(&mut self, attribute: &ast::Attribute, declaration: &Declaration, def: &mut OpDef) {
        let field = |argument: &AttributeArgument| match argument {
            AttributeArgument::Plain(ast::Expr { kind: Syntax::Name(name), .. }) => {
                declaration.fields.iter().map(|field| field.name).find(|field| *field == name.as_str())
            }
            _ => None,
        };
        let fields: Option<Vec<Name>> = attribute.arguments.iter().map(field).collect();
        match (attribute.name.text.as_str(), attribute.arguments.as_slice(), fields) {
            _ if purity_condition(attribute).is_some() || call_target(attribute).is_some() => {}
            ("format" | "results" | "fuzz", ..) => {}
            ("rearranges" | "transposes", ..) if def.operands.is_empty() => {
                self.error(attribute.span, "an op that moves elements needs an operand", "here")
            }
            ("custom_call", ..) => self.error(attribute.span, "`custom_call` takes the name of a target", "in quotes"),
            ("constant", [_], Some(fields)) => {
                def.traits |= Traits::CONSTANT | Traits::PURE;
                def.constant = fields.first().copied();
                let is_needed = |field: &&Field| matches!(field.absent, Absent::Invalid) && !field.kind.is_in_results();
                let can_be_built =
                    def.operands.is_empty() && def.fields.iter().filter(is_needed).all(|it| it.name == fields[0]);
                def.purpose = can_be_built.then_some(Purpose::Constant);
            }
            ("calls", [_, ..], Some(fields)) => def.callees = fields,
            (name @ ("constant" | "calls"), ..) => {
                self.error(attribute.span, format!("`{name}` takes a field of the op"), "here")
            }
            ("cast", [], _) if def.operands.len() == 1 => def.purpose = Some(Purpose::Cast),
            ("cast", ..) => self.error(attribute.span, "`cast` takes no arguments, and an op of one operand", "here"),
            ("operator", arguments, _) => match operator(arguments, def.operands.len()) {
                Some(operator) => def.purpose = Some(Purpose::Operator(operator)),
                None => self.error(
                    attribute.span,
                    "`operator` takes \"+\", \"-\", \"*\", \"/\" or \"%\"",
                    "on an op of two operands, or \"-\" on one",
                ),
            },
            (name, [], _) => def.traits |= self.lookup(&TRAITS, name, "trait", attribute.span).unwrap_or_default(),
            (name, ..) => self.error(attribute.span, format!("`{name}` takes no such arguments"), "here"),
        }
    }

    fn deferred(&mut self, syntax: &ast::Expr, now: bool) -> Expr {
        if now { self.expr(syntax).0 } else { self.literal(Literal::None, syntax.span) }
    }

    fn lookup<T: Copy>(&mut self, table: &[(&str, T)], name: &str, what: &str, at: ast::Span) -> Option<T> {
        let found = table.iter().find(|(other, _)| *other == name).map(|(_, found)| *found);
        if found.is_none() {
            let names = || table.iter().map(|(name, _)| *name);
            let report = self.checker.report(self.span(at), format!("unknown {what} `{name}`"), "not found");
            self.checker
                .errors
                .push(report.note(format!("there are {}", itertools::join(names(), ", "))).suggest(name, names()));
        }
        found
    }

    fn sort(&mut self, syntax: &ast::Expr) -> Sort {
        if let Syntax::Name(name) = &syntax.kind {
            let scalar = Elem::from_keyword(name).map(|elem| Sort::Exactly(elem.into()));
            return scalar.or_else(|| self.lookup(&SORTS, name, "kind of operand", syntax.span)).unwrap_or(Sort::Any);
        }
        if let ExprKind::Literal(Literal::Type(ty)) = self.expr(syntax).0.kind {
            return Sort::Exactly(ty);
        }
        self.error(syntax.span, "expected a kind of operand", "such as `Tensor`, `Float` or an MLIR type");
        Sort::Any
    }

    /// With the encoding, if that is given.
    fn domain(&mut self, syntax: &ast::Expr, whole: bool) -> (Domain, Option<FieldKind>) {
        if let Some(kind) = self.encoding(syntax) {
            return (Domain::Plain(kind), Some(kind));
        }
        let mut encoding = None;
        let domain = match &syntax.kind {
            Syntax::Name(name) => {
                Domain::Plain(self.lookup(&FIELD_KINDS, name, "kind of field", syntax.span).unwrap_or(FieldKind::Any))
            }
            Syntax::List(_) => Domain::List(self.ty(syntax)),
            Syntax::Alternatives(cases) => Domain::OneOf(cases.iter().map(|case| self.deferred(case, whole)).collect()),
            Syntax::Str(_) => Domain::OneOf(vec![self.deferred(syntax, whole)]),
            Syntax::Call(call) if let Syntax::Name(name) = &call.callee.kind => {
                let domains: [(&str, MakeDomain); 4] = [
                    ("Axis", Domain::Axis),
                    ("Axes", Domain::Axes),
                    ("Permutation", Domain::Permutation),
                    ("Region", Domain::Region),
                ];
                let argument = match call.arguments.as_deref().unwrap_or_default() {
                    [only] => self.deferred(only, whole),
                    [of, stored]
                        if name != "Region"
                            && let Some(kind) = self.encoding(stored) =>
                    {
                        encoding = Some(kind);
                        self.deferred(of, whole)
                    }
                    several => {
                        self.deferred(&ast::Expr { kind: Syntax::List(several.to_vec()), span: syntax.span }, whole)
                    }
                };
                self.lookup(&domains, name, "kind of field", call.callee.span)
                    .map_or(Domain::Plain(FieldKind::Any), |domain| domain(argument))
            }
            _ => {
                self.error(
                    syntax.span,
                    "expected a kind of field",
                    "such as `int`, `[int]`, `Axis(x)` or `\"A\" | \"B\"`",
                );
                Domain::Plain(FieldKind::Any)
            }
        };
        (domain, encoding)
    }

    /// Whether a declaration's `-> results` is plainly one type, before any expression is lowered.
    fn is_one_type(&self, results: &ast::Expr) -> bool {
        let gives_type = |name: &str| {
            let item = self.checker.peek(self.file, Namespace::Values, name).map(|found| &found.item.kind);
            matches!(item, Some(ItemKind::Fn { result: Some(result), .. }) if result.kind == Syntax::Name("Type".into()))
        };
        match &results.kind {
            Syntax::MlirType(_) | Syntax::Index { .. } => true,
            Syntax::Name(name) => Elem::from_keyword(name).is_some(),
            Syntax::Member { name, .. } => name.text == "type" || name.text == "elem",
            Syntax::Call(call) => match &call.callee.kind {
                Syntax::Name(name) => name == "tensor" || name == "dialect_type" || gives_type(name),
                Syntax::Member { name, .. } => name.text.starts_with("with_") || gives_type(&name.text),
                _ => false,
            },
            _ => false,
        }
    }
}

fn plain(argument: &AttributeArgument) -> Option<&ast::Expr> {
    if let AttributeArgument::Plain(expr) = argument { Some(expr) } else { None }
}

fn string(expr: &ast::Expr) -> Option<&str> {
    if let Syntax::Str(text) = &expr.kind { Some(text) } else { None }
}

/// `name`, or `[name]` for a run of results.
fn result(expr: &ast::Expr) -> Option<OperandDef> {
    match &expr.kind {
        Syntax::Name(name) => Some(OperandDef { name: Name::new(name).as_str(), variadic: false }),
        Syntax::List(items) if let [only] = &items[..] => Some(OperandDef { variadic: true, ..result(only)? }),
        _ => None,
    }
}

/// The condition of `#[pure(if condition)]`.
fn purity_condition(attribute: &ast::Attribute) -> Option<&ast::Expr> {
    match (attribute.name.text.as_str(), &attribute.arguments[..]) {
        ("pure", [AttributeArgument::If(condition)]) => Some(condition),
        _ => None,
    }
}

fn operator(arguments: &[AttributeArgument], operands: usize) -> Option<Operator> {
    let [AttributeArgument::Plain(ast::Expr { kind: Syntax::Str(sign), .. })] = arguments else { return None };
    Some(match (sign.as_str(), operands) {
        ("+", 2) => Operator::Add,
        ("-", 2) => Operator::Subtract,
        ("*", 2) => Operator::Multiply,
        ("/", 2) => Operator::Divide,
        ("%", 2) => Operator::Remainder,
        ("-", 1) => Operator::Negate,
        _ => return None,
    })
}

fn call_target(attribute: &ast::Attribute) -> Option<String> {
    match (attribute.name.text.as_str(), &attribute.arguments[..]) {
        ("custom_call", [AttributeArgument::Plain(ast::Expr { kind: Syntax::Str(target), .. })]) => {
            Some(target.clone())
        }
        _ => None,
    }
}
