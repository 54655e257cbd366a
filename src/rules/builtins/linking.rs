//! Other modules. A rule holds one as a string: its text or its bytecode.

use std::rc::Rc;

use dialects::stablehlo::{self, Version};
use ir::{Attr, Dict, Module, Name, Op, Resource, edit, name};

use super::Builtin;
use crate::program::Program;
use crate::rules::engine::{Engine, Eval, FaultKind, Stop};
use crate::rules::val::Val;

pub(super) fn all() -> Vec<Builtin> {
    vec![
        Builtin::new("linked() -> [string]", "The modules that `--link` names.", |e, _| {
            Ok(Val::list(e.library.linked.iter().map(|module| Val::Attr(Attr::Str(module.clone())))))
        }),
        Builtin::new("string.symbol_names() -> [string]", "The symbols that this module defines.", |e, a| {
            let module = read(e, &a[0])?;
            Ok(Val::list(
                module
                    .ops(module.body())
                    .filter_map(|op| module.symbol_name(op))
                    .map(|symbol| Val::string(symbol.as_str())),
            ))
        }),
        Builtin::new("string.module_attrs() -> Attr", "This module's own attributes.", |e, a| {
            let module = read(e, &a[0])?;
            Ok(module.fields(module.root()).merged(module.attrs(module.root())).into())
        }),
        Builtin::new(
            "string.portable_version() -> any",
            "Its version if it is a portable artifact, and otherwise `none`.",
            |e, a| {
                Ok(stablehlo::portable_version(e.bytes(&a[0])?).map(|version| Val::string(&version.to_string())).into())
            },
        ),
        Builtin::new(
            "import(module: string, symbols: [string]) -> [Func]",
            "Private copies of these symbols, renamed where names clash.",
            import,
        )
        .builds()
        .not_equality(),
        Builtin::new(
            "export(symbols: [Func], module_attrs: Attr, version: any, attrs: Fn) -> string",
            "A portable artifact of these, the first as `@main`. `attrs(op)` gives the discardable attributes of each op's copy.",
            export,
        ),
        Builtin::new("Func.reachable -> [Func]", "It, and every symbol that it names, directly or not.", reachable),
        Builtin::new(
            "Func.result_types_for(arguments: [Value]) -> [Type]",
            "What its results are known to be, given these arguments.",
            |e, a| Ok(Val::list(e.specialized_types(e.region(&a[0])?, &e.values(&a[1])?)?)),
        )
        .builds()
        .not_equality(),
    ]
}

fn read(engine: &mut Engine<'_>, module: &Val) -> Eval<Rc<Module>> {
    let bytes = engine.bytes(module)?;
    engine.remembered_module(bytes, || {
        Program::from_bytes("the module", bytes.to_vec()).map(|program| program.module).map_err(|error| {
            let cause = error.diagnostics().first().map_or("", |diagnostic| &diagnostic.message);
            Stop::fault(FaultKind::Refusal, format!("a module that it needs cannot be read: {cause}"))
        })
    })
}

fn import(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let source = read(engine, &arguments[0])?;
    let lookup = |symbol: &Val| {
        let symbol = engine.name(symbol)?;
        Ok((
            source.lookup_in(source.body(), symbol).ok_or(Stop::Undefined("a module lacks a symbol to import"))?,
            symbol,
        ))
    };
    let symbols = engine.list(&arguments[1])?.iter().map(lookup).collect::<Eval<Vec<_>>>()?;
    // A constant whose key is taken here is written in place, but one whose elements are unknown has only its key.
    let ours = engine.module.blobs();
    let clashes = |blob: &Resource| ours.get(&blob.key).is_some_and(|&ours| ours != blob);
    let needed = source.unbound_keys(symbols.iter().map(|&(symbol, _)| symbol));
    if source.blobs().values().any(|blob| needed.contains(&blob.key) && clashes(blob)) {
        return Err(Stop::fault(FaultKind::Refusal, "two modules have different resources under one key"));
    }
    let table = engine.point().map(|_| engine.module.symbol_table(engine.scope))?;
    let copies = edit::copy_symbols(engine.module, table, &source, &symbols);
    if !copies.is_empty() {
        engine.defer(move |engine| engine.module.adopt_resources(&source))?;
    }
    Ok(Val::list(copies.into_iter().filter_map(|copy| engine.module.symbol_name(copy)).map(Val::Symbol)))
}

fn export(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let refuse = |why: String| Stop::fault(FaultKind::Refusal, why);
    let version = match &arguments[2] {
        Val::None => Version::default(),
        version => Version::parse_any(engine.text(version)?).map_err(refuse)?,
    };
    let named = |(index, symbol): (usize, &Val)| {
        Ok((engine.op(symbol)?, if index == 0 { name!("main") } else { engine.name(symbol)? }))
    };
    let symbols = engine.list(&arguments[0])?.iter().enumerate().map(named).collect::<Eval<Vec<(Op, Name)>>>()?;
    let mut target = Module::new(dialects::bundled());
    (target.resources, target.has_locations) = (engine.module.resources.clone(), engine.module.has_locations);
    let table = target.body();
    let copies = edit::copy_symbols(&mut target, table, engine.module, &symbols);
    let pairs: Vec<(Op, Op)> = symbols
        .iter()
        .zip(&copies)
        .flat_map(|(&(symbol, _), &copy)| engine.module.walk(symbol).zip(target.walk(copy)))
        .collect();
    for (original, copy) in pairs {
        let attrs = engine.call(&arguments[3], &[original.into()])?;
        target.set_attributes(copy, target.fields(copy).clone(), dictionary(&attrs)?);
    }
    copies.iter().take(1).for_each(|&main| edit::set_attr(&mut target, main, name!("sym_visibility"), None, true));
    for (name, attr) in dictionary(&arguments[1])?.iter() {
        let root = target.root();
        edit::set_attr(&mut target, root, name, Some(attr.clone()), name == "sym_name" || name == "sym_visibility");
    }
    let written = ir::verify::verify(&target).and_then(|()| stablehlo::write_portable(&target, version));
    let written = written.map_err(|violation| {
        refuse(format!("in a module to export, `{}` {}", target.name(violation.op), violation.reason))
    })?;
    Ok(Val::Attr(Attr::Str(written.into())))
}

fn dictionary(val: &Val) -> Eval<Dict> {
    match val {
        Val::Attr(Attr::Dict(dict)) => Ok(dict.clone()),
        Val::None => Ok(Dict::EMPTY),
        _ => Err(Stop::expected("a dictionary", val)),
    }
}

fn reachable(engine: &mut Engine<'_>, arguments: &[Val]) -> Eval {
    let (symbol, module) = (engine.op(&arguments[0])?, &*engine.module);
    let found = module.reachable(symbol);
    Ok(Val::list(found.into_iter().filter_map(|symbol| module.symbol_name(symbol)).map(Val::Symbol)))
}
