//! The options of every command that runs a module: its arguments and its limits.

use std::path::PathBuf;

use interp::{Comparer, Limits, Numerics, parameters};
use ir::diagnostic::Diagnostic;
use ir::ops::constraints::compatible_sizes;
use ir::ops::{Datum, Grid};
use ir::tensor::Tensor;
use ir::{Op, Type, TypeKind};
use itertools::Itertools;

use super::carrier::{Misfit, adapt};
use super::{npy, terminal};
use crate::error::Error;
use crate::program::Program;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct Execution {
    /// Arguments, from .npy files in order or one .npz of `arr_0`, `arr_1` and so on; those that are missing are drawn
    #[arg(long = "input", value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub inputs: Vec<PathBuf>,

    /// The seed of the arguments that are drawn
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,

    /// The function to run, instead of @main
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,

    /// Stop a run after this much work, where a step is about a nanosecond; takes k, M, G or T
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.steps, value_parser = |text: &str| amount(text, 1000))]
    max_steps: u64,

    /// Stop a run whose tensors take more bytes than this; takes k, M, G or T
    #[arg(long, value_name = "BYTES", default_value_t = Limits::DEFAULT.memory, value_parser = |text: &str| amount(text, 1024))]
    max_memory: u64,

    /// Stop a run whose calls nest deeper than this
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.call_depth)]
    max_depth: usize,
}

/// A whole number, times a power of `base` if a letter follows.
fn amount(text: &str, base: u64) -> Result<u64, &'static str> {
    let power = (1..).zip("kmgt".chars()).find(|&(_, letter)| text.to_ascii_lowercase().ends_with(letter));
    let (digits, power) = power.map_or((text, 0), |(power, _)| (&text[..text.len() - 1], power));
    let amount = digits.parse().ok().and_then(|number: u64| number.checked_mul(base.pow(power)));
    amount.ok_or("expected a whole number that fits 64 bits, such as 500 or 8G")
}

impl Execution {
    pub fn limits(&self) -> Limits {
        Limits { steps: self.max_steps, memory: self.max_memory, call_depth: self.max_depth, ..Limits::DEFAULT }
    }

    /// The arrays of every `--input`, in order.
    pub fn arrays(&self) -> Result<Vec<Tensor>, Error> {
        self.inputs.iter().map(|path| npy::read(path)).flatten_ok().collect()
    }

    /// How to compare a function of `program` with its version in `other`, given [`Execution::arrays`].
    pub fn comparer(
        &self,
        [program, other]: [&Program; 2],
        function: Op,
        arrays: &[Tensor],
        numerics: Numerics,
    ) -> Result<Comparer, Error> {
        let counterpart = other.function(program.function_name(function).as_str())?;
        let grid = interp::grid_of(&[(&program.module, function), (&other.module, counterpart)]);
        let given = leading_arguments(program, function, grid, arrays)?;
        Ok(Comparer { numerics, tolerance: None, limits: self.limits(), seed: self.seed, given, grid })
    }
}

/// The arguments that `arrays` make, for one process after another.
/// A tuple takes an array for each tensor in it, and a token none.
pub fn leading_arguments(program: &Program, function: Op, grid: Grid, arrays: &[Tensor]) -> Result<Vec<Datum>, Error> {
    let name = program.function_name(function);
    let refuse = |message: String| program.point_at(Diagnostic::error(message), function, "this function");
    let (mut rest, mut arguments) = (arrays, Vec::new());
    for (index, &ty) in parameters(&program.module, function).repeat(grid.count()).iter().enumerate() {
        let Some(next) = rest.first() else { break };
        let unfit = |misfit| {
            let given = match misfit {
                Misfit::Type => next.ty().to_string(),
                Misfit::Element(position, value) => format!("{value} as element {position}, which that can't hold"),
            };
            refuse(format!("argument {index} of @{name} is {ty}, but `--input` gives {given}"))
        };
        arguments.push(take_argument(ty, &mut rest).map_err(unfit)?);
    }
    if !rest.is_empty() {
        let taken = arrays.len() - rest.len();
        return Err(refuse(format!("@{name} takes {taken} arrays, but `--input` gives {}", arrays.len())).into());
    }
    Ok(arguments)
}

fn take_argument(ty: Type, arrays: &mut &[Tensor]) -> Result<Datum, Misfit> {
    let shape = match ty.kind() {
        TypeKind::Token => return Ok(Datum::Token),
        TypeKind::Tuple(members) => {
            return members
                .iter()
                .map(|&member| take_argument(member, arrays))
                .collect::<Result<_, _>>()
                .map(Datum::Tuple);
        }
        _ if ty.is_foreign() => return arrays.split_off_first().cloned().map(Datum::Tensor).ok_or(Misfit::Type),
        TypeKind::Tensor { shape, .. } => shape.as_deref(),
        _ => Some(&[][..]),
    };
    let array =
        arrays.split_off_first().filter(|array| shape.is_none_or(|shape| compatible_sizes(shape, array.shape())));
    let (array, elem) = array.zip(ty.stored_elem()).ok_or(Misfit::Type)?;
    adapt(array, elem).map(Datum::Tensor)
}

/// Says which ops had their results made up, if any had.
pub fn mention_opaque<'a>(labels: impl IntoIterator<Item = &'a String>) {
    let labels = labels.into_iter().join(", ");
    if !labels.is_empty() {
        terminal::say(format_args!("Note: treated as opaque functions, with made-up results: {labels}"));
    }
}
