//! VHLO's ops, and how each stands for one of StableHLO or `func`.
//!
//! A VHLO op has the attributes of its original, but with structs spread out, lists as tensors, symbols as strings,
//! and none left out. An op gets a new revision whenever its original changes.

mod attributes;

use std::sync::LazyLock;

use ir::ops::Invalid;
use ir::{Name, name};
use mlir::bytecode::layout::{Slot, SlotKind};
use mlir::bytecode::{Error, Result};
use rustc_hash::FxHashMap;

use self::attributes::{Source, sources};
use crate::stablehlo::Version;

pub use self::attributes::tidy;

/// The ops that VHLO began with.
const FIRST_OPS: &str = "abs add after_all all_gather all_reduce all_to_all and atan2 batch_norm_grad \
    batch_norm_inference batch_norm_training bitcast_convert broadcast broadcast_in_dim call case cbrt ceil cholesky \
    clamp collective_permute compare complex concatenate constant convert convolution cosine count_leading_zeros \
    create_token cross-replica-sum custom_call divide dot dot_general dynamic_broadcast_in_dim dynamic_conv \
    dynamic_gather dynamic_iota dynamic_pad dynamic_reshape dynamic_slice dynamic_update_slice einsum exponential \
    exponential_minus_one fft floor func gather get_dimension_size get_tuple_element if imag infeed iota is_finite \
    log log_plus_one logistic map maximum minimum multiply negate not optimization_barrier or outfeed pad \
    partition_id popcnt power real real_dynamic_slice recv reduce reduce_precision reduce_scatter reduce_window \
    remainder replica_id reshape return reverse rng rng_bit_generator round_nearest_afz round_nearest_even rsqrt \
    scatter select select_and_scatter send set_dimension_size shift_left shift_right_arithmetic shift_right_logical \
    sign sine slice sort sqrt subtract tanh torch_index_select transpose triangular_solve tuple unary_einsum \
    uniform_dequantize uniform_quantize while xor";

/// These give a `dot_general` further operands, which its entry lacks. Only a dot without them is read.
const DOT_EXTENSIONS: &[&str] = &["block_scaling_config", "sparsity_config"];

/// What a revision has that the one before it lacks.
#[derive(Clone, Copy)]
enum Change {
    /// There is none before it.
    NewOp,
    Adds(&'static [&'static str]),
    /// The attribute meant nothing.
    Drops(&'static str),
    SeveralOperands,
    Regions,
}

/// Every revision of every op, oldest first.
const HISTORY: &[(Version, &str, Change)] = &[
    (Version::OLDEST, FIRST_OPS, Change::NewOp),
    (Version::new(0, 16), "collective_broadcast", Change::NewOp),
    (Version::new(0, 19), "composite", Change::NewOp),
    (Version::new(0, 20), "dynamic_conv", Change::Drops("padding")),
    (
        Version::new(1, 1),
        "dynamic_gather gather",
        Change::Adds(&["operand_batching_dims", "start_indices_batching_dims"]),
    ),
    (Version::new(1, 1), "scatter", Change::Adds(&["input_batching_dims", "scatter_indices_batching_dims"])),
    (Version::new(1, 4), "tan", Change::NewOp),
    (Version::new(1, 5), "all_gather all_reduce all_to_all", Change::SeveralOperands),
    (Version::new(1, 6), "dot_general", Change::Adds(&["algorithm"])),
    (Version::new(1, 9), "exponential", Change::Adds(&["result_accuracy"])),
    (
        Version::new(1, 10),
        "cbrt cosine exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh",
        Change::Adds(&["result_accuracy"]),
    ),
    (Version::new(1, 12), "recv send", Change::Adds(&["source_target_pairs"])),
    (Version::new(1, 14), "composite", Change::Regions),
    (Version::new(1, 15), "async_done async_start", Change::NewOp),
    (Version::new(1, 18), "custom_call", Change::Adds(&["result_tilings"])),
    (Version::new(1, 19), "collective_reduce", Change::NewOp),
    (Version::new(1, 20), "collective_broadcast", Change::Adds(&["has_dynamic_root"])),
    (Version::new(1, 23), "exp2 log2", Change::NewOp),
    (Version::new(1, 24), "fma", Change::NewOp),
    (Version::new(1, 26), "dot_general", Change::Adds(DOT_EXTENSIONS)),
];

pub struct Revision {
    /// `vhlo.gather_v2`
    pub name: Name,
    /// `stablehlo.gather`
    op: Name,
    since: Version,
    /// What the next revision changes, and when.
    next: Option<(Version, Change)>,
    /// The attributes of the newest revision, whether this one has them or not.
    sources: Vec<Source>,
    pub slots: Vec<Slot>,
}

static REVISIONS: LazyLock<Vec<Revision>> = LazyLock::new(|| {
    let mut histories = indexmap::IndexMap::<_, Vec<_>>::new();
    for &(since, mnemonics, change) in HISTORY {
        mnemonics.split(' ').for_each(|mnemonic| histories.entry(mnemonic).or_default().push((since, change)));
    }
    let revisions = histories.iter().flat_map(|(mnemonic, history)| {
        (1..=history.len()).map(|number| Revision::new(mnemonic, number, history[number - 1].0, &history[number..]))
    });
    revisions.collect()
});

impl Revision {
    fn new(mnemonic: &str, number: usize, since: Version, later: &[(Version, Change)]) -> Revision {
        let dialect = if matches!(mnemonic, "call" | "func") { "func" } else { "stablehlo" };
        let op = Name::new(&format!("{dialect}.{mnemonic}"));
        let sources = sources(op);
        let (mut kept, mut dropped) = (sources.clone(), Vec::new());
        for (_, change) in later {
            match change {
                Change::Adds(added) => {
                    kept.retain(|source| !added.iter().any(|name| source.name == *name || source.attribute == *name));
                }
                Change::Drops(name) => dropped.push(Name::new(name)),
                _ => {}
            }
        }
        let names = itertools::sorted(kept.iter().map(|source| source.name).chain(dropped));
        let slots = names.map(|name| Slot { name, kind: SlotKind::Required }).collect();
        let name = Name::new(&format!("vhlo.{mnemonic}_v{number}"));
        Revision { name, op, since, next: later.first().copied(), sources, slots }
    }

    pub fn named(name: Name) -> Result<&'static Revision> {
        static BY_NAME: LazyLock<FxHashMap<Name, &Revision>> =
            LazyLock::new(|| REVISIONS.iter().map(|revision| (revision.name, revision)).collect());
        let unknown = || Error(format!("it has the op `{name}`, which StableHLO {} does not", Version::NEWEST));
        BY_NAME.get(&name).copied().ok_or_else(unknown)
    }

    /// What stands for `op` in `version`.
    pub fn of(op: Name, version: Version) -> Result<&'static Revision, Invalid> {
        static BY_OP: LazyLock<FxHashMap<Name, &[Revision]>> =
            LazyLock::new(|| REVISIONS.chunk_by(|a, b| a.op == b.op).map(|chunk| (chunk[0].op, chunk)).collect());
        let op = if op == name!("func.return") { name!("stablehlo.return") } else { op };
        let revisions = BY_OP.get(&op).ok_or_else(|| Invalid("is in no version of StableHLO".into()))?;
        let revision = revisions.iter().rfind(|revision| revision.since <= version);
        revision.ok_or_else(|| Invalid(format!("is not in StableHLO {version}: it needs {}", revisions[0].since)))
    }

    /// The op that this stands for in a region of `parent`. VHLO has one `return` for both dialects.
    pub fn op_inside(&self, parent: Option<Name>) -> Name {
        let ends_function = self.op == name!("stablehlo.return") && parent == Some(name!("func.func"));
        if ends_function { name!("func.return") } else { self.op }
    }
}

/// Refuses a feature of an op unless `version` has it.
pub fn require(version: Version, since: Version, what: impl std::fmt::Display) -> Result<(), Invalid> {
    ir::ops::ensure!(version >= since, "has {what}, which StableHLO {version} lacks: it needs {since}");
    Ok(())
}
