//! Tests of the dialects, and of the layers below where those need some dialect.

mod distributed;
mod elementwise;
mod floats;
mod folding;
mod linear;
mod movement;
mod printing;
mod registry;
