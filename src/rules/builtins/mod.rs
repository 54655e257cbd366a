//! The built-in functions, methods and properties of the rule language, one file to a topic.
//!
//! A signature is both the checker's view of a built-in and its line in the reference.

mod building;
mod clusters;
mod editing;
mod functions;
mod linking;
mod lists;
mod numbers;
mod ops;
mod regions;
mod strings;
mod threading;
mod types;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::engine::{Engine, Eval};
use super::ty::{Kind, Ty};
use super::val::Val;

/// The receiver of a method or property is its first argument.
pub type Run = fn(&mut Engine<'_>, &[Val]) -> Eval;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `name(int, [int]) -> bool`
    Function,
    /// `[T].name(int) -> T`
    Method,
    /// `Value.name -> int`
    Property,
}

/// What the result of a built-in depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Its arguments, and the types of the values among them.
    Data,
    /// Also the ops that those values come from, and whatever it reports with [`Engine::see`].
    Nearby,
    /// Anything in the module. It is always safe, and so the default.
    Module,
}

#[derive(Debug)]
pub struct Builtin {
    pub signature: &'static str,
    pub doc: &'static str,
    pub name: &'static str,
    pub form: Form,
    pub parameters: Vec<Ty>,
    pub result: Ty,
    /// Whether it builds or changes ops, and so cannot be in a guard.
    pub builds: bool,
    /// Whether it depends on where ops are or who uses them, and so cannot be in an e-graph.
    pub not_equality: bool,
    pub reach: Reach,
    pub run: Run,
}

/// Each topic's title and built-ins.
pub fn topics() -> &'static [(&'static str, Vec<Builtin>)] {
    static TOPICS: LazyLock<Vec<(&str, Vec<Builtin>)>> = LazyLock::new(|| {
        let within = |reach, builtins: Vec<Builtin>| builtins.into_iter().map(|one| one.reach(reach)).collect();
        vec![
            ("Lists", within(Reach::Data, lists::all())),
            ("Numbers", within(Reach::Data, numbers::all())),
            ("Strings", within(Reach::Nearby, strings::all())),
            ("Types", within(Reach::Data, types::all())),
            ("Values and ops", ops::all()),
            ("Regions and functions", regions::all()),
            ("Building", building::all()),
            ("Threading", threading::all()),
            ("Editing in place, and symbols", editing::all()),
            ("Signatures", functions::all()),
            ("Other modules", linking::all()),
            ("Sets of ops", clusters::all()),
        ]
    });
    &TOPICS
}

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    topics().iter().flat_map(|(_, builtins)| builtins)
}

pub fn named(name: &str) -> impl Iterator<Item = &'static Builtin> + use<> {
    static BY_NAME: LazyLock<FxHashMap<&str, Vec<&Builtin>>> = LazyLock::new(|| {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        all().for_each(|builtin| by_name.entry(builtin.name).or_default().push(builtin));
        by_name
    });
    BY_NAME.get(name).into_iter().flatten().copied()
}

impl Builtin {
    /// Parameters may be named, as in `insert(at: int, item: T)`.
    pub(super) fn new(signature: &'static str, doc: &'static str, run: Run) -> Builtin {
        let ty = |text: &str| {
            Ty::parse(text.rsplit(": ").next().unwrap_or(text)).unwrap_or_else(|| panic!("bad type in {signature}"))
        };
        let (call, result) = signature.split_once(" -> ").unwrap_or((signature, "any"));
        let (path, parameters) = call
            .strip_suffix(')')
            .and_then(|call| call.split_once('('))
            .map_or((call, None), |(path, list)| (path, Some(list)));
        let (receiver, name) = path.split_once('.').map_or((None, path), |(receiver, name)| (Some(receiver), name));
        let form = match (receiver, parameters) {
            (None, _) => Form::Function,
            (Some(_), Some(_)) => Form::Method,
            (Some(_), None) => Form::Property,
        };
        let parameters =
            receiver.into_iter().chain(parameters.unwrap_or_default().split_terminator(", ")).map(ty).collect();
        Builtin {
            signature,
            doc,
            name,
            form,
            parameters,
            result: ty(result),
            builds: false,
            not_equality: false,
            reach: Reach::Module,
            run,
        }
    }

    fn builds(self) -> Builtin {
        Builtin { builds: true, ..self }
    }

    fn not_equality(self) -> Builtin {
        Builtin { not_equality: true, ..self }
    }

    fn reach(self, reach: Reach) -> Builtin {
        Builtin { reach, ..self }
    }

    /// Whether its last argument is a closure that it only calls.
    pub fn calls_last_argument(&self) -> bool {
        self.reach == Reach::Data && self.parameters.last().is_some_and(|ty| ty.is(Kind::Closure))
    }

    /// The overload whose first parameter is of the first argument's own kind, or else the first.
    #[inline]
    pub fn choose(overloads: &[&'static Builtin], arguments: &[Val]) -> &'static Builtin {
        let takes = |builtin: &&&Builtin| {
            let wanted = builtin.parameters[0];
            match &arguments[0] {
                Val::List(_) => wanted.depth > 0,
                Val::Value(_) => wanted.is(Kind::Value),
                Val::Op(_) => wanted.is(Kind::Op),
                Val::Symbol(_) | Val::Outlined(..) => wanted.is(Kind::Func),
                Val::Region(_) => wanted.is(Kind::Region),
                Val::Type(_) => wanted.is(Kind::Type),
                Val::Attr(ir::Attr::Str(_)) => wanted.is(Kind::Str),
                Val::Attr(_) => wanted.is(Kind::Attr),
                _ => wanted.is_number(),
            }
        };
        if let [only] = overloads { only } else { overloads.iter().find(takes).unwrap_or(&overloads[0]) }
    }
}
