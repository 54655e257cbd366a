//! How the fuzzer draws StableHLO's ops.

pub mod collectives;
pub mod control;
mod directives;
pub mod dynamic;
pub mod elementwise;
pub mod indexing;
pub mod linear;
pub mod movement;
pub mod quantized;
pub mod reduction;
pub mod slicing;
pub mod tuples;

use draw::{Filler, Plain, Sketch};
use ir::{Attr, Dict};

pub const FILLER: Filler = Filler {
    common: &[
        (
            &[
                "stablehlo.negate",
                "stablehlo.add",
                "stablehlo.multiply",
                "stablehlo.subtract",
                "stablehlo.maximum",
                "stablehlo.minimum",
            ],
            30,
        ),
        (
            &[
                "stablehlo.abs",
                "stablehlo.exponential",
                "stablehlo.tanh",
                "stablehlo.sqrt",
                "stablehlo.log",
                "stablehlo.floor",
                "stablehlo.sign",
                "stablehlo.divide",
                "stablehlo.not",
                "stablehlo.and",
                "stablehlo.or",
                "stablehlo.xor",
            ],
            10,
        ),
        (&["stablehlo.compare", "stablehlo.select", "stablehlo.convert", "stablehlo.clamp"], 10),
        (&["stablehlo.transpose", "stablehlo.reshape", "stablehlo.broadcast_in_dim"], 20),
        (
            &[
                "stablehlo.slice",
                "stablehlo.concatenate",
                "stablehlo.pad",
                "stablehlo.reverse",
                "stablehlo.iota",
                "stablehlo.dynamic_slice",
                "stablehlo.dynamic_update_slice",
            ],
            10,
        ),
        (&["stablehlo.dot_general", "stablehlo.reduce"], 8),
        (
            &[
                "stablehlo.convolution",
                "stablehlo.reduce_window",
                "stablehlo.gather",
                "stablehlo.scatter",
                "stablehlo.sort",
            ],
            3,
        ),
        (&["stablehlo.custom_call", "stablehlo.optimization_barrier"], 3),
        (&["stablehlo.if", "stablehlo.while", "stablehlo.case", "func.call"], 6),
    ],
    effect: |target| {
        let fields = [("call_target_name", Attr::string(target)), ("has_side_effect", Attr::Bool(true))];
        ("stablehlo.custom_call".into(), Dict::from_iter(fields))
    },
    compare: |direction| Sketch::new("stablehlo.compare", [("comparison_direction", Plain::Case(direction.into()))]),
    splat: |shape| {
        let fields = [(movement::AXES, Plain::List(Vec::new())), ("shape", Plain::list(shape.iter().copied()))];
        Sketch::new("stablehlo.broadcast_in_dim", fields)
    },
    broadcast: ["stablehlo.broadcast_in_dim", movement::AXES],
    expansion: movement::expansion,
    branch: "stablehlo.if",
    switch: "stablehlo.case",
    repeat: "stablehlo.while",
    state_grid: collectives::state_grid,
    directives: &directives::NAMES,
    directive: directives::draw,
    misfit: directives::misfit,
};
