//! TensorFlow's dialects. Only their syntax and their attributes are here: `rules/tf/ops.rw` declares the ops.

mod dataflow;
mod executor;
mod forms;
mod members;
mod protos;

use ir::ops::{Dialect, Members, OpDef};
use mlir::text::{ResultNames, ResultStems, WithSyntax};

use crate::shared::syntax::{read_return, write_return};
use crate::stablehlo::syntax::{read_while, write_while};

pub fn dialects() -> [Dialect; 6] {
    let named = |name, result_names| OpDef { result_names, ..OpDef::unknown(name) };
    let routing = |name, results| named(name, results).syntax(dataflow::read_routing, dataflow::write_routing);
    let island_stems = ResultStems(|module, op| match module.results(op).len() {
        0 => ResultNames::new(),
        count => [("outputs".into(), count - 1), ("control".into(), 1)].into(),
    });
    let executor = [
        OpDef::unknown("tf_executor.graph").syntax(executor::read_graph, executor::write_graph),
        OpDef::unknown("tf_executor.island").syntax(executor::read_island, executor::write_island).with(island_stems),
        OpDef::unknown(executor::FETCH).syntax(executor::read_yield, executor::write_yield),
        OpDef::unknown(executor::YIELD).syntax(executor::read_yield, executor::write_yield),
        routing(dataflow::SWITCH, &["falseOutput", "trueOutput", "control"]),
        routing(dataflow::MERGE, &["output", "value_index", "control"]),
        routing(dataflow::ENTER, &["output", "control"]),
        routing("tf_executor.Exit", &["output", "control"]),
        routing("tf_executor.LoopCond", &["output", "control"]),
        OpDef::unknown("tf_executor.ControlTrigger").syntax(dataflow::read_trigger, dataflow::write_trigger),
        named("tf_executor.NextIteration.Source", &["output", "token", "control"])
            .syntax(dataflow::read_source, dataflow::write_source),
        OpDef::unknown("tf_executor.NextIteration.Sink").syntax(dataflow::read_sink, dataflow::write_sink),
    ];
    [
        Dialect::new("tf", [named("tf.Const", &["cst"])]).with(Members { read: members::read, write: members::write }),
        Dialect::new(
            "tf_device",
            [OpDef::unknown("tf_device.return").syntax(read_return, write_return), forms::replicate()],
        ),
        Dialect::new("tf_executor", executor),
        Dialect::new("tfl", forms::lite()),
        Dialect::new("tfr", forms::recipes()),
        Dialect::new("mhlo", [OpDef::unknown("mhlo.while").syntax(read_while, write_while)]),
    ]
}
