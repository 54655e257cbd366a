//! Lets rules on `nn.*` ops apply to programs that spell those layers out.
//!
//! The layers are wrapped as composites, and each stands as the op that it names while the rules run. Those that no rule
//! took get their own ops back, so they keep their bits.

use ir::ops::Traits;
use ir::{Attr, Dict, Module, Name, NewOp, Op, Point};
use itertools::Itertools;

use super::{Halt, Progress, greedy, indexed, run_stages};
use crate::lang::library::Arm;
use crate::lang::{Library, RuleId, Stage};
use crate::rewrite::{Index, Rewriter};

const DIALECT: &str = "nn";
pub const DECLARATIONS: &str = "nn/ops";
/// What wraps layers, what undoes that, and what clears up after layers that stay wrapped.
pub const PIPELINES: [&str; 3] = ["composites", "decompose:layers", "decompose:erase_unused_symbols"];

pub struct Layers {
    /// How many stages come before the first that has one of the rules.
    pub position: usize,
    pub rules: Vec<RuleId>,
    pub index: Index,
    wrap: Vec<(Stage, Index)>,
    unwrap: Vec<(Stage, Index)>,
    sweep: Vec<(Stage, Index)>,
}

/// An op that stands for a composite, with the name and the fields of that.
pub struct StandIn(Op, Name, Dict);

fn matches_layer(arm: &Arm) -> bool {
    let mut pending = arm.roots.iter().collect_vec();
    while let Some(pattern) = pending.pop() {
        if pattern.ops().is_some_and(|names| names.iter().any(|name| name.dialect() == DIALECT)) {
            return true;
        }
        pending.extend(pattern.children());
    }
    false
}

impl Layers {
    /// Nothing if no rule of `stages` matches a layer.
    pub fn new(library: &Library, stages: &[Stage], pipelines: [Vec<Stage>; 3]) -> Option<Layers> {
        let is_on_layers = |rule: &RuleId| library.rules[*rule].arms().iter().any(matches_layer);
        let position = stages.iter().position(|stage| stage.rules().iter().any(is_on_layers))?;
        let rules = stages.iter().flat_map(Stage::rules).copied().filter(is_on_layers).unique().collect_vec();
        let index = Index::with_arms(library, &rules, |_, arm| matches_layer(arm) && !arm.two_way);
        let [wrap, unwrap, sweep] = pipelines.map(|stages| indexed(library, stages));
        Some(Layers { position, rules, index, wrap, unwrap, sweep })
    }

    pub fn run(&self, library: &Library, module: &mut Module, progress: &mut Progress<'_>) -> Result<(), Halt> {
        let came_wrapped = module.walk(module.root()).any(|op| layer_of(module, op).is_some());
        let came_declared = module.walk(module.root()).any(|op| module.name(op).dialect() == DIALECT);
        run_stages(library, &self.wrap, module, progress)?;
        let stand_ins = show_composites(library, module);
        let ran = greedy::run(&mut Rewriter::new(library, module), &self.rules, &self.index, progress);
        // A run that `--max-rewrites` stops must leave a valid module too.
        for StandIn(op, name, fields) in stand_ins {
            if !module.is_erased(op) && *module.fields(op) == attributes(&fields) {
                rename(module, op, name, fields);
            }
        }
        if !came_declared {
            let built = module.walk(module.root()).filter(|&op| module.name(op).dialect() == DIALECT).collect_vec();
            let rewriter = &mut Rewriter::new(library, module);
            built.into_iter().try_for_each(|op| rewriter.expand_meaning(op, false).map(drop))?;
        }
        ran?;
        run_stages(library, if came_wrapped { &self.sweep } else { &self.unwrap }, module, progress)
    }

    /// Leaves `module` as the rules would see it.
    pub fn show(&self, library: &Library, module: &mut Module) -> Result<(), Halt> {
        run_stages(library, &self.wrap, module, &mut Progress::new(library))?;
        show_composites(library, module);
        Ok(())
    }
}

fn layer_of(module: &Module, op: Op) -> Option<Name> {
    let name = module.def(op).has(Traits::COMPOSITE).then(|| module.attr(op, "name")?.as_str())??;
    Some(Name::new(name)).filter(|name| name.dialect() == DIALECT)
}

fn attributes(composite: &Dict) -> Dict {
    if let Some(Attr::Dict(dict)) = composite.get("composite_attributes") { dict.clone() } else { Dict::EMPTY }
}

/// Replaces each composite that is a valid layer by the op that it names.
pub fn show_composites(library: &Library, module: &mut Module) -> Vec<StandIn> {
    let named = greedy::rewritable_ops(module).into_iter().filter_map(|op| Some((op, layer_of(module, op)?)));
    let (named, rewriter) = (named.collect_vec(), &mut Rewriter::new(library, module));
    let valid = named.into_iter().filter(|&(op, name)| rewriter.fits_declaration(op, name)).collect_vec();
    let show = |(op, layer)| {
        let (name, fields) = (module.name(op), module.fields(op).clone());
        StandIn(rename(module, op, layer, attributes(&fields)), name, fields)
    };
    valid.into_iter().map(show).collect()
}

/// A new op in the place of `op`, so that the module's index of symbols follows.
fn rename(module: &mut Module, op: Op, name: Name, fields: Dict) -> Op {
    let (operands, results) = (module.operands(op).to_vec(), module.result_types(op));
    let (attrs, location, offset) = (module.attrs(op).clone(), module.location(op).clone(), module.offset(op));
    let new = module.create_op(NewOp { fields, attrs, location, offset, ..NewOp::new(name, &operands, &results) });
    module.insert(Point::Before(op), new);
    module.results(op).zip(module.results(new)).for_each(|(old, new)| module.replace_all_uses(old, new));
    module.erase(op);
    new
}
