//! Other modules. A rule holds one as a string: its text or its bytecode.

use std::rc::Rc;

use dialects::stablehlo::{self, Version};
use ir::{Attr, Dict, Module, Name, Op, Resource, edit, name};

use super::Run;
use crate::lang::builtins::Linking;
use crate::program::Program;
use crate::rewrite::{Coerce, Eval, Evaluator, FaultKind, Stop, Val};

pub(super) fn run(builtin: Linking) -> Run {
    match builtin {
        Linking::Linked => {
            |e, _| Ok(Val::list(e.library.linked.iter().map(|module| Val::Attr(Attr::Str(module.clone())))))
        }
        Linking::SymbolNames => |e, a| {
            let module = read(e, &a[0])?;
            Ok(Val::list(
                module
                    .ops(module.body())
                    .filter_map(|op| module.symbol_name(op))
                    .map(|symbol| Val::string(symbol.as_str())),
            ))
        },
        Linking::ModuleAttrs => |e, a| {
            let module = read(e, &a[0])?;
            Ok(module.fields(module.root()).merged(module.attrs(module.root())).into())
        },
        Linking::PortableVersion => |e, a| {
            Ok(stablehlo::portable_version(e.bytes(&a[0])?).map(|version| Val::string(&version.to_string())).into())
        },
        Linking::Import => import,
        Linking::Export => export,
        Linking::Reachable => reachable,
        Linking::ResultTypesFor => |e, a| Ok(Val::list(e.specialized_types(e.region(&a[0])?, &e.values(&a[1])?)?)),
    }
}

fn read(evaluator: &mut Evaluator<'_>, module: &Val) -> Eval<Rc<Module>> {
    let (bytes, registry) = (evaluator.bytes(module)?, &evaluator.library.registry);
    evaluator.remembered_module(bytes, || {
        Program::read(registry, "the module", bytes.to_vec()).map(|program| program.module).map_err(|error| {
            let cause = error.diagnostics().first().map_or("", |diagnostic| &diagnostic.message);
            Stop::fault(FaultKind::Refusal, format!("a module that it needs cannot be read: {cause}"))
        })
    })
}

fn import(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let source = read(evaluator, &arguments[0])?;
    let lookup = |symbol: &Val| {
        let symbol = evaluator.name(symbol)?;
        Ok((
            source.lookup_in(source.body(), symbol).ok_or(Stop::Undefined("a module lacks a symbol to import"))?,
            symbol,
        ))
    };
    let symbols = evaluator.list(&arguments[1])?.iter().map(lookup).collect::<Eval<Vec<_>>>()?;
    // A constant whose key is taken here is written in place, but one whose elements are unknown has only its key.
    let ours = evaluator.module().blobs();
    let clashes = |blob: &Resource| ours.get(&blob.key).is_some_and(|&ours| ours != blob);
    let needed = source.unbound_keys(symbols.iter().map(|&(symbol, _)| symbol));
    if source.blobs().values().any(|blob| needed.contains(&blob.key) && clashes(blob)) {
        return Err(Stop::fault(FaultKind::Refusal, "two modules have different resources under one key"));
    }
    let table = evaluator.module().symbol_table(evaluator.state.scope);
    let copies = edit::copy_symbols(evaluator.transaction()?.module, table, &source, &symbols);
    if !copies.is_empty() {
        evaluator.defer(move |editor| editor.module.adopt_resources(&source))?;
    }
    Ok(Val::list(copies.into_iter().filter_map(|copy| evaluator.module().symbol_name(copy)).map(Val::Symbol)))
}

fn export(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let refuse = |why: String| Stop::fault(FaultKind::Refusal, why);
    let version = match &arguments[2] {
        Val::None => Version::default(),
        version => Version::parse_any(evaluator.text(version)?).map_err(refuse)?,
    };
    let named = |(index, symbol): (usize, &Val)| {
        Ok((evaluator.op(symbol)?, if index == 0 { name!("main") } else { evaluator.name(symbol)? }))
    };
    let symbols = evaluator.list(&arguments[0])?.iter().enumerate().map(named).collect::<Eval<Vec<(Op, Name)>>>()?;
    let mut target = Module::new(&evaluator.library.registry);
    (target.resources, target.has_locations) = (evaluator.module().resources.clone(), evaluator.module().has_locations);
    let table = target.body();
    let copies = edit::copy_symbols(&mut target, table, evaluator.module(), &symbols);
    let pairs: Vec<(Op, Op)> = symbols
        .iter()
        .zip(&copies)
        .flat_map(|(&(symbol, _), &copy)| evaluator.module().walk(symbol).zip(target.walk(copy)))
        .collect();
    for (original, copy) in pairs {
        let attrs = evaluator.call(&arguments[3], &[original.into()])?;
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

fn reachable(evaluator: &mut Evaluator<'_>, arguments: &[Val]) -> Eval {
    let (symbol, module) = (evaluator.op(&arguments[0])?, evaluator.module());
    let found = module.reachable(symbol);
    Ok(Val::list(found.into_iter().filter_map(|symbol| module.symbol_name(symbol)).map(Val::Symbol)))
}
