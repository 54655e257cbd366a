//! Calls and members in expressions: ops to build, functions, built-ins and fields.

use dsl::ast::{self, ExprKind as Syntax, ItemKind};
use ir::Name;
use ir::ops::MemberNames;

use super::body::{Binding, Body};
use super::expr::{BROKEN, Typed, is_spread};
use super::{Definition, Namespace};
use crate::lang::builtins::{self, Builtin, BuiltinId, Form, Ops};
use crate::lang::tree::{BinaryOp, Build, Expr, ExprKind, Item, Literal};
use crate::lang::ty::{Kind, Ty};

/// A lowered argument, with its type and where it was written.
type Argument = (Expr, Ty, ast::Span);

impl<'a> Body<'_, 'a> {
    fn lower_argument(&mut self, syntax: &ast::Expr) -> Argument {
        let (expr, ty) = self.expr(syntax);
        (expr, ty, syntax.span)
    }

    pub fn call(&mut self, call: &ast::Call, at: ast::Span) -> Typed {
        let arguments = call.arguments.as_deref().unwrap_or_default();
        let callee = &call.callee;
        match (&callee.kind, self.path(callee)) {
            (Syntax::Str(quoted), _) => self.build_named(Name::new(quoted), call, at),
            (_, Some(path)) if !self.starts_with_value(&path) => self.call_path(&path, call, at),
            (Syntax::Member { base, name }, _) => self.call_method(base, name, arguments, at),
            (Syntax::Name(name), None) if let Some(Binding::Generic { members, .. }) = self.local(name).cloned() => {
                let op = self.expr(callee).0;
                let members = members.as_deref().unwrap_or_default();
                let single =
                    !members.is_empty() && members.iter().all(|&op| self.checker.library.def(op).results == Some(1));
                (self.build(op, members, call, at), if single { Kind::Value.into() } else { Ty::ANY })
            }
            _ => match self.expr(callee) {
                (op, ty) if ty.is(Kind::OpName) || call.fields.is_some() || call.results.is_some() => {
                    (self.build(op, &[], call, at), Ty::ANY)
                }
                (function, ty) => self.call_value((function, ty, callee.span), arguments, at),
            },
        }
    }

    /// Whether a dotted name is a member of a `param` or a literal, as `f32.max` is.
    fn starts_with_value(&self, path: &str) -> bool {
        path.split_once('.').is_some_and(|(first, _)| {
            let is_param = |found: Definition<'_>| matches!(found.item.kind, ItemKind::Param { .. });
            super::body::named_literal(&self.checker.cases, first).is_some()
                || self.checker.peek(self.file, Namespace::Values, first).is_some_and(is_param)
        })
    }

    fn call_path(&mut self, path: &str, call: &ast::Call, at: ast::Span) -> Typed {
        let (arguments, name_span) = (call.arguments.as_deref().unwrap_or_default(), self.span(call.callee.span));
        let item = self.checker.peek(self.file, Namespace::Values, path);
        if let Some(function) = item.filter(|found| arity(found).is_some()) {
            self.checker.resolve(name_span, Namespace::Values, path);
            let arguments = arguments.iter().map(|argument| self.lower_argument(argument)).collect();
            return self.call_function(function, arguments, at);
        }
        if let Some(position) = self.checker.library.natives.iter().position(|native| native.name == path) {
            let position = self.literal(Literal::Int(position as i64), at);
            let arguments = std::iter::once(position).chain(arguments.iter().map(|argument| self.expr(argument).0));
            return (ExprKind::Builtin(vec![&builtins::NATIVE], arguments.collect()), Ty::ANY);
        }
        let op = self.checker.op(name_span, path);
        let functions = builtins::named(path).filter(|builtin| builtin.form == Form::Function);
        let fitting =
            |builtin: &&Builtin| op.is_none() || call.fields.is_none() && builtin.parameters.len() == arguments.len();
        let overloads: Vec<_> = functions.filter(fitting).collect();
        if !overloads.is_empty() {
            return self.call_builtin(overloads, None, arguments, at);
        }
        if let Some(op) = op {
            return self.build_named(op, call, at);
        }
        if item.is_some() || self.checker.is_class(self.file, path) {
            return self.broken(at, format!("`{path}` can be matched, but not built"), "not a function or an op");
        }
        let mut candidates = self.checker.op_spellings(self.file);
        candidates.extend(
            builtins::all().filter(|builtin| builtin.form == Form::Function).map(|builtin| builtin.name.into()),
        );
        match path.split_once('.') {
            Some((first, _)) if !self.checker.op_names().any(|op| op.dialect() == first) => {
                let locals = self.scope.iter().map(|(name, _)| name.clone());
                candidates = locals.chain(self.checker.op_names().map(|op| op.dialect().into())).collect();
                self.checker.unknown(name_span, "name", first, Namespace::Values, candidates);
            }
            _ => self.checker.unknown(name_span, "op or function", path, Namespace::Values, candidates),
        }
        self.build(self.literal(Literal::None, at), &[], call, at);
        BROKEN
    }

    pub fn call_function(&mut self, definition: Definition<'a>, arguments: Vec<Argument>, at: ast::Span) -> Typed {
        if let ItemKind::Fact(_) = definition.item.kind {
            return self.call_fact(definition, arguments, at);
        }
        let Some(id) = self.checker.function_used_at(definition, self.span(at)) else { return BROKEN };
        let function = &self.checker.library.functions[id];
        let (parameters, result, builds, not_equality) =
            (function.parameters.clone(), function.result, function.builds, function.not_equality);
        self.reads_facts |= function.reads_facts;
        if parameters.len() != arguments.len() {
            let message =
                format!("`{}` takes {} arguments, but is given {}", function.name, parameters.len(), arguments.len());
            return self.broken(at, message, "called here");
        }
        for ((_, found, span), wanted) in arguments.iter().zip(parameters) {
            self.expect(*span, *found, wanted);
        }
        if builds {
            self.note_build(at);
        }
        if not_equality {
            self.note_not_equality(at);
        }
        (ExprKind::Function(id, arguments.into_iter().map(|(expr, ..)| expr).collect()), result)
    }

    fn call_fact(&mut self, definition: Definition<'a>, arguments: Vec<Argument>, at: ast::Span) -> Typed {
        let Ok([(value, ty, span)]) = <[Argument; 1]>::try_from(arguments) else {
            return self.broken(at, format!("the fact `{}` takes one value", definition.name.text), "called here");
        };
        self.expect(span, ty, Kind::Value.into());
        self.reads_facts = true;
        let id = self.checker.rules[&definition.span()];
        (ExprKind::Fact(id, value.into()), self.checker.library.fact(id).ty)
    }

    fn call_value(&mut self, (callee, ty, span): Argument, arguments: &[ast::Expr], at: ast::Span) -> Typed {
        self.expect(span, ty, Kind::Closure.into());
        if let Some((parameters, _)) = ty.signature()
            && parameters.len() != arguments.len()
            && !arguments.iter().any(is_spread)
        {
            let message =
                format!("this closure takes {} arguments, but is given {}", parameters.len(), arguments.len());
            self.error(at, message, "called here");
        }
        let builds = ty.is(Kind::Region) || ty.is(Kind::Func);
        if builds {
            self.note_build(at);
            self.note_not_equality(at);
        }
        (
            ExprKind::Call(callee.into(), self.items(arguments).0),
            if builds { Ty::from(Kind::Value).list() } else { ty.signature().map_or(Ty::ANY, |(_, result)| result) },
        )
    }

    /// A built-in method, a `fn` whose first argument is the receiver, or a field that can be called.
    fn call_method(&mut self, base: &ast::Expr, name: &ast::Ident, arguments: &[ast::Expr], at: ast::Span) -> Typed {
        let receiver = self.lower_argument(base);
        let item = self.checker.peek(self.file, Namespace::Values, &name.text);
        let takes_receiver = |found: &Definition<'_>| arity(found) == Some(arguments.len() + 1);
        // The user's own comes first, so that a new built-in never changes what a file means.
        if let Some(function) = item.filter(takes_receiver) {
            self.checker.resolve(self.span(name.span), Namespace::Values, &name.text);
            let rest = arguments.iter().map(|argument| self.lower_argument(argument));
            let arguments = std::iter::once(receiver).chain(rest).collect();
            return self.call_function(function, arguments, at);
        }
        let overloads = overloads(&name.text, Form::Method, receiver.1);
        if let (Syntax::List(_), [only]) = (&base.kind, arguments)
            && matches!(&only.kind, Syntax::Member { name, .. } if name.text == "op_name")
        {
            self.check_op_name(base, Kind::OpName.into());
        }
        if !overloads.is_empty() {
            return self.call_builtin(overloads, Some(receiver), arguments, at);
        }
        let (kind, ty) = self.field(receiver, name);
        self.call_value((Expr { kind, span: self.span(base.span.to(name.span)) }, ty, name.span), arguments, at)
    }

    pub fn member(&mut self, whole: &ast::Expr, base: &ast::Expr, name: &ast::Ident) -> Typed {
        if let Some(path) = self.path(whole)
            && let Some(op) = self.checker.op(self.span(whole.span), &path)
        {
            return (ExprKind::Literal(Literal::OpName(op)), Kind::OpName.into());
        }
        let receiver = self.lower_argument(base);
        match overloads(&name.text, Form::Property, receiver.1) {
            overloads if overloads.is_empty() => self.field(receiver, name),
            overloads => self.call_builtin(overloads, Some(receiver), &[], whole.span),
        }
    }

    /// The ops that `name` or `name.op` can be, where its pattern tells.
    fn ops_of(&self, expr: &Expr) -> Option<&[Name]> {
        match &expr.kind {
            ExprKind::Slot(slot) => self.ops.get(slot)?.as_deref(),
            ExprKind::Builtin(overloads, arguments) if overloads[0].id == BuiltinId::Ops(Ops::Op) => {
                self.ops_of(&arguments[0])
            }
            _ => None,
        }
    }

    fn field(&mut self, (receiver, ty, _): Argument, name: &ast::Ident) -> Typed {
        let library = &self.checker.library;
        let owners: Vec<Name> = match ty.kind {
            _ if ty.depth > 0 => Vec::new(),
            Kind::Attr => return (ExprKind::Field(receiver.into(), Name::new(&name.text)), Ty::ANY),
            Kind::Fields(Some(op)) => vec![op],
            Kind::Op if let Some(ops) = self.ops_of(&receiver) => ops.to_vec(),
            Kind::Any | Kind::Op | Kind::Func | Kind::Fields(None) => self.checker.op_names().collect(),
            _ => Vec::new(),
        };
        let fields = || owners.iter().flat_map(|&op| library.fields(library.def(op)));
        let field_name = Name::new(&name.text);
        let of_attributes = library.registry.dialects().filter_map(|dialect| dialect.interfaces.get::<MemberNames>());
        let members =
            of_attributes.flat_map(|names| names.0.iter().copied()).filter(|_| ty == Ty::ANY).collect::<Vec<_>>();
        if members.contains(&name.text.as_str()) {
            return (ExprKind::Field(receiver.into(), field_name), Ty::ANY);
        }
        if let Some(found) = fields().filter(|field| field.name == field_name).map(|field| field.ty).reduce(Ty::join) {
            return (ExprKind::Field(receiver.into(), field_name), found);
        }
        let applicable =
            || builtins::all().filter(|builtin| builtin.form != Form::Function && ty.fits(builtin.parameters[0]));
        let owner = if let [op] = owners[..] { op.to_string() } else { ty.to_string() };
        let report =
            self.checker.report(self.span(name.span), format!("`{owner}` has no `{}`", name.text), "unknown member");
        let report = match applicable().find(|builtin| builtin.name == name.text) {
            Some(builtin) => report.help(format!("it is written `{}`", builtin.signature)),
            None => report.suggest(
                &name.text,
                applicable()
                    .map(|builtin| builtin.name)
                    .chain(fields().map(|field| field.name.as_str()))
                    .chain(members),
            ),
        };
        self.checker.errors.push(report);
        BROKEN
    }

    fn call_builtin(
        &mut self,
        mut overloads: Vec<&'static Builtin>,
        receiver: Option<Argument>,
        arguments: &[ast::Expr],
        at: ast::Span,
    ) -> Typed {
        let (first, count) = (overloads[0], arguments.len() + usize::from(receiver.is_some()));
        overloads.retain(|builtin| builtin.parameters.len() == count);
        let Some(&builtin) = overloads.first() else {
            return self.broken(
                at,
                format!("`{}` is given the wrong number of arguments", first.name),
                format!("it is `{}`", first.signature),
            );
        };
        let item = receiver.as_ref().and_then(|(_, ty, _)| ty.element()).unwrap_or(Ty::ANY);
        let mut lowered: Vec<Expr> = receiver.map(|(expr, ..)| expr).into_iter().collect();
        for argument in arguments {
            let wanted = builtin.parameters[lowered.len()].instantiate(item);
            lowered.push(match &argument.kind {
                Syntax::Closure { .. } => self.expr_of(argument, wanted),
                _ if overloads.len() == 1 => self.expr_of(argument, wanted),
                _ => self.expr(argument).0,
            });
        }
        if overloads.iter().all(|builtin| builtin.builds) {
            self.note_build(at);
        }
        if overloads.iter().any(|builtin| builtin.not_equality) {
            self.note_not_equality(at);
        }
        let result = overloads.iter().map(|builtin| builtin.result.instantiate(item)).reduce(Ty::join);
        (ExprKind::Builtin(overloads, lowered), result.unwrap_or(Ty::ANY))
    }

    fn build_named(&mut self, op: Name, call: &ast::Call, at: ast::Span) -> Typed {
        let kind = self.build(self.literal(Literal::OpName(op), call.callee.span), &[op], call, at);
        self.operand_types(op, call.arguments.as_deref().unwrap_or_default(), at);
        let def = self.checker.library.def(op);
        let (is_known, value) = (def.is_known(), Ty::from(Kind::Value));
        let ty = match def.results {
            _ if !is_known => Ty::ANY,
            Some(1) => value,
            _ => value.list(),
        };
        let ExprKind::Build(build) = &kind else { return BROKEN };
        if build.rest.is_empty() && build.results.is_none() {
            if !is_known {
                self.error(
                    at,
                    format!("`{op}` is not declared, so it needs its result types"),
                    "add `-> type`, or `-> []`",
                );
            }
            self.require_fields(op, &build.fields.iter().map(|(name, _)| *name).collect::<Vec<_>>(), at, false);
        }
        (kind, ty)
    }

    /// Builds whichever op `op` names. It is one of `candidates`, if there are any.
    fn build(&mut self, op: Expr, candidates: &[Name], call: &ast::Call, at: ast::Span) -> ExprKind {
        self.note_build(at);
        let operands = call.arguments.iter().flatten().map(|operand| self.operand(operand)).collect();
        let results = call.results.as_ref().map(|results| self.expr(results).0);
        let mut build = Build { op, operands, fields: Vec::new(), attrs: Vec::new(), rest: Vec::new(), results };
        for field in call.fields.iter().flatten() {
            match field {
                ast::Field::Named(name, value) => {
                    let wanted = self.field_of(candidates, name, value).map_or(Ty::ANY, |field| field.ty);
                    let value = match &value.kind {
                        Syntax::Closure { parameters, body } if wanted.is(Kind::Region) => {
                            let (kind, ty) = self.closure(parameters, body, &[Ty::from(Kind::Value).list()]);
                            self.expect_values(body, ty.signature().map_or(Ty::ANY, |(_, result)| result));
                            Expr { kind, span: self.span(value.span) }
                        }
                        _ => self.expr_of(value, wanted),
                    };
                    build.fields.push((Name::new(&name.text), value));
                }
                ast::Field::Quoted(name, value) => {
                    build.attrs.push((Name::new(&name.text), self.expr_of(value, Kind::Attr)))
                }
                ast::Field::Rest(rest) => build.rest.push(self.expr_of(rest, Kind::Fields(None))),
                ast::Field::Ignored(span) => {
                    self.error(*span, "`..` needs something to copy from", "bind `..rest` in the pattern")
                }
            }
        }
        ExprKind::Build(Box::new(build))
    }

    fn operand(&mut self, syntax: &ast::Expr) -> Item<Expr> {
        let (mut items, ty) = self.items(std::slice::from_ref(syntax));
        self.expect_values(syntax, ty);
        self.check_identity_test(syntax, items[0].inner());
        items.remove(0)
    }

    /// In a pattern `a == b` is an op, but in an expression it says whether both are one value.
    pub fn check_identity_test(&mut self, syntax: &ast::Expr, lowered: &Expr) {
        let is_tensor = |side: &Expr| matches!(side.kind, ExprKind::Slot(slot) if self.slots[slot].ty.is_tensor());
        if let ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, lhs, rhs) = &lowered.kind
            && (is_tensor(lhs) || is_tensor(rhs))
        {
            let label = "this only asks whether both are the same value";
            let report = self.checker.report(self.span(syntax.span), "`==` and `!=` build no op", label);
            self.checker.warn(report.help("to compare elements, name the op"));
        }
    }
}

/// The built-ins that may be meant on a receiver of this type. One for exactly that type wins.
fn overloads(name: &str, form: Form, receiver: Ty) -> Vec<&'static Builtin> {
    let fitting: Vec<_> =
        builtins::named(name).filter(|builtin| builtin.form == form && receiver.fits(builtin.parameters[0])).collect();
    let exact: Vec<_> = fitting.iter().copied().filter(|builtin| builtin.parameters[0] == receiver).collect();
    if exact.is_empty() || receiver.kind == Kind::Any { fitting } else { exact }
}

/// How many arguments an item takes, if it can be called.
fn arity(definition: &Definition<'_>) -> Option<usize> {
    match &definition.item.kind {
        ItemKind::Fn { parameters, .. } => Some(parameters.len()),
        ItemKind::Fact(_) => Some(1),
        _ => None,
    }
}
