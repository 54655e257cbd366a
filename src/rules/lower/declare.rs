//! `op` items. Their outlines come first, so that any item can name any op.

use dsl::ast::{self, AttributeArgument, ExprKind as Syntax, ItemKind};
use ir::ops::{FieldKind, OperandDef, Traits};
use ir::{Elem, FloatKind, Name};

use super::body::Body;
use super::{Lowerer, Namespace, span};
use crate::ops;
use crate::rules::declaration::{Declaration, DeclaredField, Domain, Sort};
use crate::rules::library::FileId;
use crate::rules::tree::{Expr, ExprKind, Literal};
use crate::rules::ty::{Kind, Ty};

const SORTS: [(&str, Sort); 6] = [
    ("Value", Sort::Any),
    ("Tensor", Sort::Tensor),
    ("Float", Sort::Float),
    ("Int", Sort::Int),
    ("Bool", Sort::Bool),
    ("Number", Sort::Number),
];

const FIELD_KINDS: [(&str, FieldKind); 14] = [
    ("bool", FieldKind::Bool),
    ("int", FieldKind::Int(Elem::I64)),
    ("i32", FieldKind::Int(Elem::I32)),
    ("float", FieldKind::Float(FloatKind::F32)),
    ("f64", FieldKind::Float(FloatKind::F64)),
    ("string", FieldKind::Str),
    ("Unit", FieldKind::Unit),
    ("Func", FieldKind::Symbol),
    ("Type", FieldKind::Type),
    ("Elements", FieldKind::Elements),
    ("Attr", FieldKind::Any),
    ("ResultShape", FieldKind::ResultShape),
    ("ResultElem", FieldKind::ResultElem),
    ("ResultTypes", FieldKind::ResultTypes),
];

const TRAITS: [(&str, Traits); 7] = [
    ("pure", Traits::PURE),
    ("commutative", Traits::COMMUTATIVE),
    ("terminator", Traits::TERMINATOR),
    ("isolated", Traits::ISOLATED),
    ("may_trap", Traits::MAY_TRAP),
    ("loop", Traits::LOOP),
    ("branch", Traits::BRANCH),
];

type MakeDomain = fn(Expr) -> Domain;

impl<'a> Lowerer<'a> {
    /// Enters the op with its operands and the kinds of its fields, but no expression.
    pub(super) fn declare_op(&mut self, file: FileId, item: &'a ast::Item) {
        let ItemKind::Op(op) = &item.kind else { return };
        let (name, at) = (Name::new(&op.name.text), span(file, op.name.span));
        if !op.name.text.contains('.') {
            return self.error(at, "an op's name starts with its dialect", "as in `acme.gelu`");
        }
        if ops::lookup(name).is_some() {
            return self.error(at, format!("`{name}` is built in"), "it cannot be declared again");
        }
        if let Some(earlier) = self.library.declarations.get(&name) {
            let report = self.report(at, format!("`{name}` is declared twice"), "again here");
            return self.errors.push(self.library.label(report, earlier.span, "first here"));
        }
        let declaration = Body::new(self, file).outline(item, op, false);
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
        for attribute in &item.attributes {
            body.apply_trait(attribute, &mut declaration);
        }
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
            let declared = DeclaredField {
                name: Name::new(&field.name.text),
                domain: field.ty.as_ref().map_or(Domain::Plain(FieldKind::Any), |ty| self.domain(ty, whole)),
                variadic: field.variadic,
                default: field.default.as_ref().map(|default| self.deferred(default, whole)),
            };
            if declared.variadic && declared.kind().is_some() {
                self.error(field.name.span, "only a region can be repeated", "for a list, write `name: [int]`");
            }
            self.slots[slot].ty = declared.ty();
            declared
        };
        let fields = op.fields.iter().zip(slots).map(declare).collect();
        let operand = |operand: &ast::Parameter| OperandDef {
            name: Name::new(&operand.name.text).as_str(),
            variadic: operand.variadic,
        };
        Declaration {
            name: Name::new(&op.name.text),
            doc: item.doc.clone(),
            span: self.span(op.name.span),
            operands: op.operands.iter().map(operand).collect(),
            sorts: op
                .operands
                .iter()
                .map(|operand| operand.ty.as_ref().map_or(Sort::Any, |ty| self.sort(ty)))
                .collect(),
            fields,
            results: None,
            single_result: op.results.as_ref().is_some_and(|results| self.is_one_type(results)),
            terminator: op.terminator.as_ref().map(|terminator| Name::new(&terminator.text)),
            verifier: Vec::new(),
            meaning: None,
            traits: Traits::empty(),
            pure_if: None,
            constant: None,
            callees: Vec::new(),
            slots: 0,
        }
    }

    fn deferred(&mut self, syntax: &ast::Expr, now: bool) -> Expr {
        if now { self.expr(syntax).0 } else { self.literal(Literal::None, syntax.span) }
    }

    fn lookup<T: Copy>(&mut self, table: &[(&str, T)], name: &str, what: &str, at: ast::Span) -> Option<T> {
        let found = table.iter().find(|(other, _)| *other == name).map(|(_, found)| *found);
        if found.is_none() {
            let names = || table.iter().map(|(name, _)| *name);
            let report = self.lowerer.report(self.span(at), format!("unknown {what} `{name}`"), "not found");
            self.lowerer
                .errors
                .push(report.note(format!("there are {}", itertools::join(names(), ", "))).suggest(name, names()));
        }
        found
    }

    fn sort(&mut self, syntax: &ast::Expr) -> Sort {
        if let Syntax::Name(name) = &syntax.kind {
            return self.lookup(&SORTS, name, "kind of operand", syntax.span).unwrap_or(Sort::Any);
        }
        if let ExprKind::Literal(Literal::Type(ty)) = self.expr(syntax).0.kind {
            return Sort::Exactly(ty);
        }
        self.error(syntax.span, "expected a kind of operand", "such as `Tensor`, `Float` or an MLIR type");
        Sort::Any
    }

    fn domain(&mut self, syntax: &ast::Expr, whole: bool) -> Domain {
        match &syntax.kind {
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
        }
    }

    fn apply_trait(&mut self, attribute: &ast::Attribute, declaration: &mut Declaration) {
        let field = |argument: &AttributeArgument| match argument {
            AttributeArgument::Plain(ast::Expr { kind: Syntax::Name(name), .. }) => {
                declaration.fields.iter().map(|field| field.name).find(|field| *field == name.as_str())
            }
            _ => None,
        };
        let fields: Option<Vec<Name>> = attribute.arguments.iter().map(field).collect();
        match (attribute.name.text.as_str(), attribute.arguments.as_slice(), fields) {
            ("pure", [AttributeArgument::If(condition)], _) => {
                declaration.pure_if = Some(self.expr_of(condition, Kind::Bool))
            }
            ("constant", [_], Some(fields)) => {
                declaration.traits |= Traits::CONSTANT | Traits::PURE;
                declaration.constant = fields.first().copied();
            }
            ("calls", [_, ..], Some(fields)) => declaration.callees = fields,
            (name @ ("constant" | "calls"), ..) => {
                self.error(attribute.span, format!("`{name}` takes a field of the op"), "here")
            }
            (name, [], _) => {
                declaration.traits |= self.lookup(&TRAITS, name, "trait", attribute.span).unwrap_or_default()
            }
            (name, ..) => self.error(attribute.span, format!("`{name}` takes no such arguments"), "here"),
        }
    }

    /// Whether a declaration's `-> results` is plainly one type, before any expression is lowered.
    fn is_one_type(&self, results: &ast::Expr) -> bool {
        let gives_type = |name: &str| {
            let item = self.lowerer.peek(self.file, Namespace::Values, name).map(|found| &found.item.kind);
            matches!(item, Some(ItemKind::Fn { result: Some(result), .. }) if result.kind == Syntax::Name("Type".into()))
        };
        match &results.kind {
            Syntax::MlirType(_) | Syntax::Index { .. } => true,
            Syntax::Member { name, .. } => name.text == "type",
            Syntax::Call(call) => match &call.callee.kind {
                Syntax::Name(name) => name == "tensor" || gives_type(name),
                Syntax::Member { name, .. } => name.text.starts_with("with_") || gives_type(&name.text),
                _ => false,
            },
            _ => false,
        }
    }
}
