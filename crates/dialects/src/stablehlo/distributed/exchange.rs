//! What the collectives compute. Where the other processes are not run, their results are made up.

use ir::ops::constraints::compatible_shapes;
use ir::ops::{Call, Datum, EvalError, Grid, Machine, Route, Traits, ensure};
use ir::tensor::{Binary, Scalar, Tensor};
use ir::{Shape, name};
use itertools::Itertools;

use super::groups::{Groups, Scope, channel};
use crate::shared::elementwise::computed;
use crate::stablehlo::control::combine;

type Results = Result<Vec<Datum>, EvalError>;

/// What each member of a process's group sent, and the position of that process among them.
struct Gathered {
    /// For each operand, a tensor from each member.
    parts: Vec<Vec<Tensor>>,
    position: usize,
    /// For each operand, the position of the member that is its root.
    roots: Vec<usize>,
}

fn route(call: &Call<'_>, from: usize, to: usize) -> Route {
    Route { sender: call.def.name, channel: channel(call), ends: Some([from, to]) }
}

fn zeros(call: &Call<'_>, result: usize) -> Result<Datum, EvalError> {
    Ok(Tensor::scalar(call.elem(result)?, Scalar::Int(0)).splat(call.tensor(result)?.shape()).into())
}

/// Exchanges the operands within the group, and gives what `finish` makes of them for each result.
fn in_group(
    call: &Call<'_>,
    machine: &mut dyn Machine,
    finish: impl Fn(&mut dyn Machine, &Gathered, usize) -> Result<Datum, EvalError>,
) -> Results {
    let (process, count) = (machine.process(), call.result_types().len());
    let group = Groups::of(call)?.and_then(|groups| groups.around(process, Scope::of(call)));
    // Alone, a process cannot tell a group of one from a grid that was too large to run.
    let keeps_shapes =
        || call.operands.iter().zip(call.result_types()).all(|(sent, ty)| compatible_shapes(sent.ty(), ty));
    let Some(group) = group.filter(|_| process.grid != Grid::SINGLE || keeps_shapes()) else {
        return machine.opaque(call.operands);
    };
    let Some(position) = group.iter().position(|&member| member == process.index) else {
        // The groups of any other collective must hold every process.
        call.caveats.unspecified.set(call.def.name != name!("stablehlo.collective_broadcast"));
        return (0..count).map(|result| zeros(call, result)).collect();
    };
    for &member in group.iter().filter(|&&member| member != process.index) {
        machine.send(route(call, process.index, member), call.operands[..count].to_vec());
    }
    let mut parts = vec![Vec::new(); count];
    for &member in &group {
        let sent = match member == process.index {
            true => call.operands[..count].to_vec(),
            false => machine.receive(route(call, member, process.index))?,
        };
        let is_alike = sent.iter().map(Datum::ty).eq(call.operands[..count].iter().map(Datum::ty));
        ensure!(is_alike, "is sent other types by process {member}");
        parts.iter_mut().zip(&sent).for_each(|(parts, sent)| parts.extend(sent.as_tensor().cloned()));
    }
    let roots = match call.operands.get(count).and_then(Datum::as_tensor).and_then(Tensor::ints) {
        Some(roots) => roots.iter().map(|&root| root as usize).collect(),
        None => vec![0; count],
    };
    ensure!(roots.iter().all(|&root| root < group.len()), "has a root outside its group of {}", group.len());
    let gathered = Gathered { parts, position, roots };
    (0..count).map(|result| finish(machine, &gathered, result)).collect()
}

fn joined(call: &Call<'_>, parts: &[Tensor], field: &str) -> Result<Datum, EvalError> {
    call.reserve(&[parts.len() as i64, parts[0].len() as i64])?;
    Ok(Tensor::concatenate(&parts.iter().collect_vec(), call.int(field) as usize).into())
}

/// The part at `position` when an axis is cut into `count`.
fn share(whole: &Tensor, axis: i64, position: usize, count: usize) -> Result<Tensor, EvalError> {
    let (axis, mut sizes) = (axis as usize, Shape::from(whole.shape()));
    ensure!(sizes[axis] % count as i64 == 0, "cannot split an axis of size {} among {count} processes", sizes[axis]);
    sizes[axis] /= count as i64;
    let mut starts = Shape::from_elem(0, sizes.len());
    starts[axis] = position as i64 * sizes[axis];
    Ok(whole.slice(&starts, &sizes))
}

/// Combines the members' tensors in the order of the group.
fn total(call: &Call<'_>, machine: &mut dyn Machine, parts: &[Tensor], result: usize) -> Result<Tensor, EvalError> {
    let elem = call.elem(result)?;
    let mut total = [parts[0].convert(elem)];
    for part in &parts[1..] {
        combine(machine, 0, &mut total, &[part.convert(elem)], (0..part.len()).map(|position| (position, position)))?;
    }
    if parts.len() > 1 && !machine.sole_op(0).is_some_and(|def| def.has(Traits::COMMUTATIVE)) {
        call.caveats.unspecified.set(true);
    }
    call.caveats.unordered.set(parts.len() > 2 && machine.rounds(0));
    let [total] = total;
    Ok(total)
}

pub fn all_gather(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    in_group(call, machine, |_, gathered, result| joined(call, &gathered.parts[result], "all_gather_dim"))
}

pub fn all_reduce(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    in_group(call, machine, |machine, gathered, result| {
        Ok(total(call, machine, &gathered.parts[result], result)?.into())
    })
}

pub fn reduce_scatter(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    in_group(call, machine, |machine, Gathered { parts, position, .. }, _| {
        Ok(share(&total(call, machine, &parts[0], 0)?, call.int("scatter_dimension"), *position, parts[0].len())?
            .into())
    })
}

pub fn all_to_all(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    in_group(call, machine, |_, Gathered { parts, position, .. }, result| {
        let (parts, count) = (&parts[result], call.int("split_count"));
        ensure!(parts.len() as i64 == count, "splits into {count} parts for {} processes", parts.len());
        let shares = parts.iter().map(|part| share(part, call.int("split_dimension"), *position, parts.len()));
        joined(call, &shares.collect::<Result<Vec<_>, _>>()?, "concat_dimension")
    })
}

pub fn broadcast(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    in_group(call, machine, |_, gathered, result| Ok(gathered.parts[result][gathered.roots[result]].clone().into()))
}

pub fn reduce(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    in_group(call, machine, |machine, Gathered { parts, position, roots }, result| match roots[result] == *position {
        true => Ok(total(call, machine, &parts[result], result)?.into()),
        false => zeros(call, result),
    })
}

pub fn sum(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    in_group(call, machine, |_, Gathered { parts, .. }, _| {
        let total = parts[0][1..].iter().try_fold(parts[0][0].clone(), |total, part| total.binary(Binary::Add, part));
        Ok(computed(call, total)?.into())
    })
}

pub fn permute(call: &Call<'_>, machine: &mut dyn Machine) -> Results {
    let (process, scope, pairs) = (machine.process(), Scope::of(call), call.ints("source_target_pairs"));
    let (own, count) = scope.number(process);
    if pairs.iter().any(|&id| id as usize >= count) {
        return machine.opaque(call.operands);
    }
    let other_end = |ours: usize| {
        let pair = pairs.chunks(2).find(|pair| pair[ours] as usize == own)?;
        Some(scope.peer(process, pair[1 - ours] as usize))
    };
    if let Some(target) = other_end(0).filter(|&target| target != process.index) {
        machine.send(route(call, process.index, target), call.operands.to_vec());
    }
    match other_end(1) {
        Some(source) if source == process.index => Ok(call.operands.to_vec()),
        Some(source) => machine.receive(route(call, source, process.index)),
        None => Ok(vec![zeros(call, 0)?]),
    }
}
