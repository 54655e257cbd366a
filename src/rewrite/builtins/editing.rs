//! Changing ops in place, and making, copying and renaming symbols.

use ir::ops::{FieldKind, Purpose};
use ir::{Name, Point, Value, edit};

use super::Run;
use crate::lang::builtins::Editing;
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

pub(super) fn run(builtin: Editing) -> Run {
    match builtin {
        Editing::Symbols => {
            |e, a| Ok(Val::list(edit::mentioned_symbols(e.module(), e.op(&a[0])?).into_iter().map(Val::Symbol)))
        }
        Editing::Symbol => |e, a| Ok(Val::Symbol(e.name(&a[0])?)),
        Editing::IsDefined => |e, a| Ok(e.module().lookup(e.state.scope, e.name(&a[0])?).is_some().into()),
        Editing::FreshName => |e, a| Ok(Val::string(fresh_name(e, &a[0])?.as_str())),
        Editing::Before => |e, a| {
            let op = Some(e.op(&a[0])?).filter(|&op| e.module().block(op).is_some());
            e.at(Point::Before(op.ok_or(Stop::Undefined("an op has no parent"))?), |e| e.call(&a[1], &[]))
        },
        Editing::SetAttr => set_attr,
        Editing::SetOperands => set_operands,
        Editing::SetSymbols => set_symbols,
        Editing::ReplaceUses => |e, a| replace_uses(e, e.value(&a[0])?, e.value(&a[1])?).map(|()| Val::None),
        Editing::Function => function,
        Editing::Clone => |e, a| {
            let (symbol, stem) = (e.op(&Val::Symbol(e.name(&a[0])?))?, e.name(&a[1])?);
            let module = &mut *e.transaction()?.module;
            Ok(Val::Symbol(edit::clone_symbol(module, module.symbol_table(symbol), symbol, stem)))
        },
        Editing::Rename => rename,
    }
}

fn fresh_name(evaluator: &Evaluator<'_>, stem: &Val) -> Eval<Name> {
    Ok(edit::fresh_name(
        evaluator.module(),
        evaluator.module().symbol_table(evaluator.state.scope),
        evaluator.name(stem)?,
    ))
}

fn set_attr(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (op, name) = (evaluator.op(&arguments[0])?, evaluator.name(&arguments[1])?);
    let field = evaluator.library.field(evaluator.module().def(op), name);
    let kind = field.map_or(Some(FieldKind::Any), |field| field.kind).filter(|kind| !kind.is_in_results());
    let kind = kind.ok_or_else(|| Stop::mistake(format!("sets `{name}`, which is not an attribute")))?;
    let value = evaluator.to_field(kind, &arguments[2])?;
    if evaluator.has_edits() || evaluator.module().attr(op, name) != value.as_ref() {
        evaluator.changes()?.footprint.attrs_set.push((op, name, value.clone()));
        evaluator.defer_on(op, move |editor| {
            edit::set_attr(editor.module, op, name, value, field.is_some());
            // A field can name a callee, or decide whether the op is pure.
            if field.is_some() {
                editor.forget_functions();
            }
        })?;
    }
    Ok(Val::None)
}

fn set_operands(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (op, operands) = (evaluator.op(&arguments[0])?, evaluator.values(&arguments[1])?);
    if evaluator.module().operand_types(op) != evaluator.module().types(&operands) {
        evaluator.claims().ensure_undirected(op)?;
    }
    if evaluator.has_edits() || evaluator.module().operands(op) != &operands[..] {
        let held = evaluator.hold(&operands)?;
        evaluator.changes()?.footprint.operands_set.push((op, operands));
        evaluator.defer_on(op, move |editor| {
            let (old, new) = (editor.module.operands(op).to_vec(), editor.module.operands(held).to_vec());
            editor.module.set_operands(op, &new);
            editor.sweep(old.into_iter().filter_map(|value| editor.module.definition(value)).collect());
        })?;
    }
    Ok(Val::None)
}

fn set_symbols(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let op = evaluator.op(&arguments[0])?;
    let new = evaluator.list(&arguments[1])?.iter().map(|symbol| evaluator.name(symbol)).collect::<Eval<Vec<_>>>()?;
    let old = edit::mentioned_symbols(evaluator.module(), op);
    if new.len() != old.len() {
        return Err(Stop::mistake(format!("gives {} symbols for {}", new.len(), old.len())));
    }
    if evaluator.has_edits() || new != old {
        evaluator.defer_on(op, move |editor| {
            let mut new = new.into_iter();
            edit::redirect(editor.module, op, &mut |old| new.next().unwrap_or(old));
            editor.forget_functions();
        })?;
    }
    Ok(Val::None)
}

/// The ops that `new` is computed by keep using `old`.
pub(super) fn replace_uses(evaluator: &mut Evaluator<'_>, old: Value, new: Value) -> Eval<()> {
    if old == new || evaluator.module().use_count(old) == 0 && !evaluator.has_edits() {
        return Ok(());
    }
    evaluator.changes()?.footprint.redirected.extend([(old, new)]);
    let held = evaluator.hold(&[old, new])?;
    evaluator.defer(move |editor| {
        let &[old, new] = editor.module.operands(held) else { return };
        editor.module.erase(held);
        let module = &*editor.module;
        let is_later = |op| {
            module.definition(old).is_none_or(|old| module.block(old) != module.block(op) || module.is_before(old, op))
        };
        let sources = edit::in_dependency_order(module, &[new], is_later);
        editor.module.replace_uses_if(old, new, |module, user| !module.ancestors(user).any(|op| sources.contains(&op)));
    })
}

fn function(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let region = evaluator.build_region(
        &arguments[2],
        &evaluator.types(&arguments[1])?,
        Some(evaluator.library.registry.op_for(Purpose::Return)),
    )?;
    let (symbol, table) =
        (fresh_name(evaluator, &arguments[0])?, evaluator.module().symbol_table(evaluator.state.scope));
    let transaction = evaluator.transaction()?;
    let (body, captured) = transaction.close(region)?;
    let function = edit::private_function(transaction.module, symbol, body);
    transaction.module.insert(Point::End(table), function);
    Ok(Val::Outlined(symbol, captured.into()))
}

fn rename(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (old, stem) = (evaluator.name(&arguments[0])?, evaluator.name(&arguments[1])?);
    let symbol = evaluator.op(&arguments[0])?;
    let module = evaluator.module();
    let count = |symbols: Vec<Name>| symbols.into_iter().filter(|&symbol| symbol == old).count();
    let is_hidden = |user| count(module.referenced_symbols(user)) != count(edit::mentioned_symbols(module, user));
    if edit::symbol_users(module, symbol).into_iter().any(is_hidden) {
        return Err(Stop::Undefined("a symbol to rename is named in an opaque attribute"));
    }
    if old != stem {
        evaluator.defer_on(symbol, move |editor| {
            let fresh = edit::fresh_name(editor.module, editor.module.symbol_table(symbol), stem);
            edit::rename_symbol(editor.module, symbol, fresh);
        })?;
    }
    Ok(Val::None)
}
