//! Lets a higher layer hang what it knows on an op, a dialect or a registry, as MLIR's interfaces do.

use std::any::{Any, TypeId};
use std::sync::Arc;

/// At most one value of each type.
#[derive(Clone, Default)]
pub struct Interfaces(Vec<(TypeId, Arc<dyn Any + Send + Sync>)>);

impl Interfaces {
    /// Replaces any earlier value of this type.
    pub fn insert<T: Any + Send + Sync>(&mut self, interface: T) {
        self.0.retain(|(id, _)| *id != TypeId::of::<T>());
        self.0.push((TypeId::of::<T>(), Arc::new(interface)));
    }

    /// Without the values of any other type.
    pub fn only<T: Any>(&self) -> Interfaces {
        Interfaces(self.0.iter().filter(|(id, _)| *id == TypeId::of::<T>()).cloned().collect())
    }

    #[inline]
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find(|(id, _)| *id == TypeId::of::<T>())?.1.downcast_ref()
    }
}
