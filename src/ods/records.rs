//! TableGen's records. Whatever one lacks reads as empty, so that a dump of another release can be imported.

use serde_json::Value;

/// How many records deep a chain of them is followed. One in a damaged dump may be a cycle.
pub const MOST_DEPTH: usize = 16;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    all: &'a Value,
    own: &'a Value,
}

impl<'a> Record<'a> {
    /// The instances of a class.
    pub fn all(all: &'a Value, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let names = all["!instanceof"][class].as_array().into_iter().flatten();
        names.filter_map(move |name| Some(Record { all, own: all.get(name.as_str()?)? }))
    }

    pub fn others(self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        Record::all(self.all, class)
    }

    fn follow(self, reference: &Value) -> Option<Record<'a>> {
        Some(Record { own: self.all.get(reference["def"].as_str()?)?, ..self })
    }

    pub fn name(self) -> &'a str {
        self.text("!name")
    }

    pub fn is(self, class: &str) -> bool {
        self.texts("!superclasses").any(|own| own == class)
    }

    pub fn text(self, field: &str) -> &'a str {
        self.own[field].as_str().unwrap_or_default().trim()
    }

    pub fn texts(self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.own[field].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn int(self, field: &str) -> Option<i64> {
        self.own[field].as_i64()
    }

    pub fn flag(self, field: &str) -> bool {
        self.int(field) == Some(1)
    }

    pub fn record(self, field: &str) -> Option<Record<'a>> {
        self.follow(&self.own[field])
    }

    pub fn records(self, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        self.own[field].as_array().into_iter().flatten().filter_map(move |reference| self.follow(reference))
    }

    /// It, the record in its `field`, the one in that, and so on.
    pub fn chain(self, field: &'static str) -> impl Iterator<Item = Record<'a>> {
        std::iter::successors(Some(self), move |record| record.record(field)).take(MOST_DEPTH)
    }

    /// The arguments of a dag, each with its name and without the wrapper that states its effects.
    pub fn arguments(self, field: &str) -> impl Iterator<Item = (&'a str, Record<'a>)> + use<'a> {
        self.own[field]["args"].as_array().into_iter().flatten().filter_map(move |argument| {
            let record = self.follow(&argument[0])?;
            let inner = if record.is("OpVariable") { record.record("constraint")? } else { record };
            Some((argument[1].as_str().unwrap_or_default(), inner))
        })
    }

    /// `i32`, `si8`, `f32` or `index`, if it is the constraint of just that type.
    pub fn scalar_type(self) -> Option<String> {
        let prefixes = [("I", "i"), ("SI", "si"), ("UI", "ui"), ("F", "f")];
        match (self.name(), prefixes.into_iter().find(|(class, _)| self.is(class))) {
            ("Index", _) => Some("index".into()),
            ("BF16", _) => Some("bf16".into()),
            (_, prefix) => Some(format!("{}{}", prefix?.1, self.int("bitwidth")?))
                .filter(|ty| ir::Elem::from_keyword(ty).is_some()),
        }
    }
}
