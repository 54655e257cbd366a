//! Spells types, attributes and locations as MLIR does. `Display` and the printer of modules share it.

mod attrs;
mod dense;
mod float;
mod locations;
mod types;

use std::fmt;

pub use attrs::SpellAttr;
pub use dense::SpellDense;
pub use float::SpellFloat;
pub use locations::SpellLocation;
pub use types::SpellType;

use super::{Attr, Dense, Name, Type};

/// Where text goes. The other traits here are for all that have this one.
pub trait Spell: Sized {
    fn buffer(&mut self) -> &mut String;

    fn ty(&mut self, ty: Type) -> &mut Self {
        self.spell_type(ty)
    }

    /// Writes text that may be too large to copy.
    fn bulk(&mut self, text: &str) {
        self.text(text);
    }

    /// Writes a type or an attribute that was kept as text.
    fn opaque(&mut self, text: &str) -> &mut Self {
        self.text(text)
    }

    /// The key of the resource that stands for a constant.
    fn key_of(&self, _: &Dense) -> Option<Name> {
        None
    }

    fn resource_key(&mut self, key: Name) -> &mut Self {
        self.identifier(key.as_str())
    }

    /// Whether large constants are left out.
    fn is_summary(&self) -> bool {
        false
    }

    #[inline]
    fn text(&mut self, text: &str) -> &mut Self {
        self.buffer().push_str(text);
        self
    }

    fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    #[inline]
    fn int(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// Items separated by commas.
    #[inline]
    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.text_if(index > 0, ", "), item);
        }
        self
    }

    /// `[1, 2]`
    fn ints(&mut self, values: &[i64]) -> &mut Self {
        self.text("[").list(values, |p, &value| p.int(value)).text("]")
    }
}

impl Spell for String {
    fn buffer(&mut self) -> &mut String {
        self
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(String::new().ty(*self))
    }
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(String::new().attr(self))
    }
}
