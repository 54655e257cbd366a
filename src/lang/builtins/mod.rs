//! The signatures of the built-in functions, methods and properties.
//!
//! A signature is both the checker's view of a built-in and its line in the reference. What it does is in
//! `rewrite::builtins`, in a `match` on its topic's enum, so neither half compiles without the other.

/// Declares a topic: an enum with a variant for each built-in, from its doc, signature and [`Flags`].
macro_rules! signatures {
    (pub enum $topic:ident $(=> $common:ident)? {
        $($(#[doc = $doc:literal])+ $name:ident = $signature:literal $(=> $($flag:ident)|+)?,)*
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::enum_variant_names, reason = "each is named as its built-in is")]
        pub enum $topic {
            $($(#[doc = $doc])+ $name,)*
        }

        impl $topic {
            pub(super) fn all() -> Vec<super::Builtin> {
                use super::{Builtin, BuiltinId, Flags};
                let common = Flags::empty() $(| Flags::$common)?;
                let new = |id, signature, doc, flags| Builtin::new(BuiltinId::$topic(id), signature, doc, flags);
                vec![$(new($topic::$name, $signature, concat!($($doc),+), common $($(| Flags::$flag)+)?),)*]
            }
        }
    };
}

mod changing;
mod data;
mod graph;

use std::sync::LazyLock;

use bitflags::bitflags;
use rustc_hash::FxHashMap;

pub use self::changing::{Building, Clusters, Editing, Functions, Linking, Threading};
pub use self::data::{Lists, Maps, Numbers, Strings, Structures, Types};
pub use self::graph::{Ops, Regions};
use super::ty::{Kind, Ty, split_parenthesized};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinId {
    Lists(Lists),
    Numbers(Numbers),
    Strings(Strings),
    Types(Types),
    Structures(Structures),
    Maps(Maps),
    Ops(Ops),
    Regions(Regions),
    Building(Building),
    Threading(Threading),
    Editing(Editing),
    Functions(Functions),
    Linking(Linking),
    Clusters(Clusters),
    /// Calls the library's native function at the position that its first argument gives.
    Native,
}

bitflags! {
    /// Those that [`Builtin`] and [`Reach`] have by the same names.
    #[derive(Clone, Copy)]
    struct Flags: u8 {
        const BUILDS = 1 << 0;
        const NOT_EQUALITY = 1 << 1;
        const DATA = 1 << 2;
        const NEARBY = 1 << 3;
    }
}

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
    /// Also the ops that those values come from, and whatever it reports with the read set.
    Nearby,
    /// Anything in the module. It is always safe, and so the default.
    Module,
}

#[derive(Debug)]
pub struct Builtin {
    pub id: BuiltinId,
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
}

pub static NATIVE: LazyLock<Builtin> =
    LazyLock::new(|| Builtin::new(BuiltinId::Native, "native(position: int)", "", Flags::empty()));

/// Each topic's title and built-ins.
pub fn topics() -> &'static [(&'static str, Vec<Builtin>)] {
    static TOPICS: LazyLock<Vec<(&str, Vec<Builtin>)>> = LazyLock::new(|| {
        vec![
            ("Lists", Lists::all()),
            ("Numbers", Numbers::all()),
            ("Strings", Strings::all()),
            ("Types", Types::all()),
            ("Quantized types and structured attributes", Structures::all()),
            ("Affine maps", Maps::all()),
            ("Values and ops", Ops::all()),
            ("Regions and functions", Regions::all()),
            ("Building", Building::all()),
            ("Threading", Threading::all()),
            ("Editing in place, and symbols", Editing::all()),
            ("Signatures", Functions::all()),
            ("Other modules", Linking::all()),
            ("Sets of ops", Clusters::all()),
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
    fn new(id: BuiltinId, signature: &'static str, doc: &'static str, flags: Flags) -> Builtin {
        let ty = |text: &str| {
            Ty::parse(text.rsplit(": ").next().unwrap_or(text)).unwrap_or_else(|| panic!("bad type in {signature}"))
        };
        let (path, rest) = signature.split_at(signature.find(['(', ' ']).unwrap_or(signature.len()));
        let (parameters, rest) = split_parenthesized(rest).map_or((None, rest), |(list, rest)| (Some(list), rest));
        let result = rest.strip_prefix(" -> ").unwrap_or("any");
        let (receiver, name) = path.split_once('.').map_or((None, path), |(receiver, name)| (Some(receiver), name));
        let form = match (receiver, &parameters) {
            (None, _) => Form::Function,
            (Some(_), Some(_)) => Form::Method,
            (Some(_), None) => Form::Property,
        };
        let parameters = receiver.into_iter().chain(parameters.unwrap_or_default()).map(ty).collect();
        Builtin {
            id,
            signature,
            doc: doc.trim_start(),
            name,
            form,
            parameters,
            result: ty(result),
            builds: flags.contains(Flags::BUILDS),
            not_equality: flags.contains(Flags::NOT_EQUALITY),
            reach: match flags {
                _ if flags.contains(Flags::DATA) => Reach::Data,
                _ if flags.contains(Flags::NEARBY) => Reach::Nearby,
                _ => Reach::Module,
            },
        }
    }

    /// Whether its last argument is a closure that it only calls.
    pub fn calls_last_argument(&self) -> bool {
        self.reach == Reach::Data && self.parameters.last().is_some_and(|ty| ty.is(Kind::Closure))
    }
}
