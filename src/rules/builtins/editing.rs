//! Changing ops in place, and making, copying and renaming symbols.

use ir::ops::FieldKind;
use ir::{Name, Point, Value, edit, name};

use super::Builtin;
use crate::rules::engine::{Engine, Eval, Stop};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    let reading = [
        Builtin::new("Op.symbols -> [Func]", "The symbols that its attributes name, with repeats.", |e, a| {
            Ok(Val::list(edit::mentioned_symbols(e.module, e.op(&a[0])?).into_iter().map(Val::Symbol)))
        }),
        Builtin::new("symbol(name: string) -> Func", "A reference to the symbol of that name.", |e, a| {
            Ok(Val::Symbol(e.name(&a[0])?))
        }),
        Builtin::new("Func.is_defined() -> bool", "Whether the module has a symbol of that name.", |e, a| {
            Ok(e.module.lookup(e.scope, e.name(&a[0])?).is_some().into())
        }),
        Builtin::new(
            "fresh_name(stem: string) -> string",
            "The stem, with a number if a symbol has that name.",
            |e, a| Ok(Val::string(fresh_name(e, &a[0])?.as_str())),
        ),
    ];
    let changing = [
        Builtin::new(
            "before(op: Op, build: Fn) -> any",
            "What the closure gives, with its ops built before that op.",
            |e, a| {
                let op = Some(e.op(&a[0])?).filter(|&op| e.module.block(op).is_some());
                e.at(Point::Before(op.ok_or(Stop::Undefined("an op has no parent"))?), |e| e.call(&a[1], &[]))
            },
        ),
        Builtin::new(
            "Op.set_attr(name: string, value: any)",
            "Sets a field or another attribute. `none` removes it.",
            set_attr,
        ),
        Builtin::new("Op.set_operands(operands: [Value])", "Replaces all its operands.", set_operands),
        Builtin::new("Op.set_symbols(symbols: [Func])", "Replaces each of its `symbols`.", set_symbols),
        Builtin::new(
            "Value.replace_uses(with: Value)",
            "Redirects its uses, but for those that compute `with`.",
            |e, a| replace_uses(e, e.value(&a[0])?, e.value(&a[1])?).map(|()| Val::None),
        ),
        Builtin::new(
            "function(name: string, arguments: [any], body: Fn) -> Func",
            "A new private function under a fresh name. It takes values like these, and then its captures.",
            function,
        ),
        Builtin::new("Func.clone(name: string) -> Func", "A private copy under a fresh name.", |e, a| {
            let (symbol, stem) = (e.op(&Val::Symbol(e.name(&a[0])?))?, e.name(&a[1])?);
            e.point()?;
            Ok(Val::Symbol(edit::clone_symbol(e.module, e.module.symbol_table(symbol), symbol, stem)))
        }),
        Builtin::new(
            "Func.rename(name: string)",
            "Gives it and its references a name, made fresh if another has it.",
            rename,
        ),
    ];
    reading.into_iter().chain(changing.map(Builtin::builds)).map(Builtin::not_equality).collect()
}

fn fresh_name(engine: &Engine<'_>, stem: &Val) -> Eval<Name> {
    Ok(edit::fresh_name(engine.module, engine.module.symbol_table(engine.scope), engine.name(stem)?))
}

fn set_attr(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (op, name) = (engine.op(&arguments[0])?, engine.name(&arguments[1])?);
    let field = engine.library.schema(engine.module.name(op)).field(name);
    let kind = field.map_or(Some(FieldKind::Any), |field| field.kind).filter(|kind| !kind.is_in_results());
    let kind = kind.ok_or_else(|| Stop::mistake(format!("sets `{name}`, which is not an attribute")))?;
    let value = engine.to_field(kind, &arguments[2])?;
    if engine.has_edits() || engine.module.attr(op, name) != value.as_ref() {
        engine.defer_on(op, move |engine| {
            edit::set_attr(engine.module, op, name, value, field.is_some());
            // A field can name a callee, or decide whether the op is pure.
            if field.is_some() {
                engine.forget_functions();
            }
        })?;
    }
    Ok(Val::None)
}

fn set_operands(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (op, operands) = (engine.op(&arguments[0])?, engine.values(&arguments[1])?);
    if engine.module.operand_types(op) != engine.module.types(&operands) {
        engine.ensure_undirected(op)?;
    }
    if engine.has_edits() || engine.module.operands(op) != &operands[..] {
        let held = engine.hold(&operands)?;
        engine.defer_on(op, move |engine| {
            let (old, new) = (engine.module.operands(op).to_vec(), engine.module.operands(held).to_vec());
            engine.module.set_operands(op, &new);
            engine.sweep(old.into_iter().filter_map(|value| engine.module.definition(value)).collect());
        })?;
    }
    Ok(Val::None)
}

fn set_symbols(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let op = engine.op(&arguments[0])?;
    let new = engine.list(&arguments[1])?.iter().map(|symbol| engine.name(symbol)).collect::<Eval<Vec<_>>>()?;
    let old = edit::mentioned_symbols(engine.module, op);
    if new.len() != old.len() {
        return Err(Stop::mistake(format!("gives {} symbols for {}", new.len(), old.len())));
    }
    if engine.has_edits() || new != old {
        engine.defer_on(op, move |engine| {
            let mut new = new.into_iter();
            edit::redirect(engine.module, op, &mut |old| new.next().unwrap_or(old));
            engine.forget_functions();
        })?;
    }
    Ok(Val::None)
}

/// The ops that `new` is computed by keep using `old`.
pub(super) fn replace_uses(engine: &mut Engine<'_>, old: Value, new: Value) -> Eval<()> {
    if old == new || engine.module.use_count(old) == 0 && !engine.has_edits() {
        return Ok(());
    }
    engine.note_redirection([(old, new)])?;
    let held = engine.hold(&[old, new])?;
    engine.defer(move |engine| {
        let &[old, new] = engine.module.operands(held) else { return };
        engine.module.erase(held);
        let module = &*engine.module;
        let is_later = |op| {
            module.definition(old).is_none_or(|old| module.block(old) != module.block(op) || module.is_before(old, op))
        };
        let sources = edit::in_dependency_order(module, &[new], is_later);
        engine.module.replace_uses_if(old, new, |module, user| !module.ancestors(user).any(|op| sources.contains(&op)));
    })
}

fn function(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let region = engine.build_region(&arguments[2], &engine.types(&arguments[1])?, Some(name!("func.return")))?;
    let ((body, captured), symbol) = (engine.close(region)?, fresh_name(engine, &arguments[0])?);
    let function = edit::private_function(engine.module, symbol, body);
    engine.module.insert(Point::End(engine.module.symbol_table(engine.scope)), function);
    Ok(Val::Outlined(symbol, captured.into()))
}

fn rename(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (old, stem) = (engine.name(&arguments[0])?, engine.name(&arguments[1])?);
    let symbol = engine.op(&arguments[0])?;
    let module = &*engine.module;
    let count = |symbols: Vec<Name>| symbols.into_iter().filter(|&symbol| symbol == old).count();
    let is_hidden = |user| count(module.referenced_symbols(user)) != count(edit::mentioned_symbols(module, user));
    if edit::symbol_users(module, symbol).into_iter().any(is_hidden) {
        return Err(Stop::Undefined("a symbol to rename is named in an opaque attribute"));
    }
    if old != stem {
        engine.defer_on(symbol, move |engine| {
            let fresh = edit::fresh_name(engine.module, engine.module.symbol_table(symbol), stem);
            edit::rename_symbol(engine.module, symbol, fresh);
        })?;
    }
    Ok(Val::None)
}
