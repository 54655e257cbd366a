//! Runs several processes. Each has a thread for its stack, and they take turns, so a run is deterministic.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ScopedJoinHandle};
use std::{io, panic};

use ir::ops::{Datum, EvalError, Grid, Route};
use ir::{Module, Op};
use rustc_hash::FxHashMap;

use crate::{Failure, Outcome};

/// The interpreter grows it as it needs to.
const STACK_BYTES: usize = 1 << 20;

/// On a dialect: the processes that a function's ops of that dialect call for.
pub struct Topology(pub fn(&Module, Op) -> Grid);

/// The processes that the first of these functions to need several needs.
pub fn grid_of(functions: &[(&Module, Op)]) -> Grid {
    let needs = |&(module, function): &(&Module, Op)| {
        let topologies = module.registry.dialects().filter_map(|dialect| dialect.interfaces.get::<Topology>());
        topologies.map(|topology| topology.0(module, function)).find(|grid| (2..=Grid::MOST).contains(&grid.count()))
    };
    functions.iter().find_map(needs).unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Ready,
    Awaiting(Route),
    Done,
}

/// The op that sent it, and the data.
type Message = (Op, Vec<Datum>);

struct Exchange {
    messages: FxHashMap<Route, VecDeque<Message>>,
    statuses: Vec<Status>,
    turn: usize,
}

impl Exchange {
    /// If nobody can go on, the turn goes to a process that waits, which then finds no message and fails.
    fn pass_turn(&mut self) {
        let count = self.statuses.len();
        let mut others = (1..=count).map(|step| (self.turn + step) % count);
        let can_go_on = |&process: &usize| match self.statuses[process] {
            Status::Awaiting(route) => self.messages.get(&route).is_some_and(|queue| !queue.is_empty()),
            status => status == Status::Ready,
        };
        let next =
            others.clone().find(can_go_on).or_else(|| others.find(|&other| self.statuses[other] != Status::Done));
        self.turn = next.unwrap_or(count);
    }
}

pub struct Hub {
    exchange: Mutex<Exchange>,
    changed: Condvar,
}

impl Hub {
    fn lock(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn await_turn(&self, process: usize) -> MutexGuard<'_, Exchange> {
        self.changed
            .wait_while(self.lock(), |exchange| exchange.turn != process)
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn step_back(&self, process: usize, status: Status) {
        let mut exchange = self.lock();
        exchange.statuses[process] = status;
        if exchange.turn == process {
            exchange.pass_turn();
        }
        self.changed.notify_all();
    }

    pub fn send(&self, route: Route, message: Message) {
        self.lock().messages.entry(route).or_default().push_back(message);
    }

    pub fn receive(&self, process: usize, route: Route) -> Result<Message, EvalError> {
        let take = |mut exchange: MutexGuard<'_, Exchange>| exchange.messages.get_mut(&route)?.pop_front();
        let message = take(self.lock()).or_else(|| {
            self.step_back(process, Status::Awaiting(route));
            take(self.await_turn(process))
        });
        message.ok_or(EvalError::Deadlock)
    }
}

/// Hands the turn on when a process ends, even by a panic or by never starting.
struct Seat<'h>(&'h Hub, usize);

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.0.step_back(self.1, Status::Done);
    }
}

/// Calls `run` for each process, and joins their outcomes in order.
pub fn run_all(
    count: usize,
    at: Op,
    run: impl Fn(&Hub, usize) -> Result<Outcome, Failure> + Sync,
) -> Result<Outcome, Failure> {
    let exchange = Exchange { messages: FxHashMap::default(), statuses: vec![Status::Ready; count], turn: 0 };
    let (hub, run) = (&Hub { exchange: exchange.into(), changed: Condvar::new() }, &run);
    let mut outcomes: Vec<Result<Outcome, Failure>> = thread::scope(|scope| {
        let start = |process| {
            let seat = Seat(hub, process);
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _seat = seat;
                drop(hub.await_turn(process));
                run(hub, process)
            })
        };
        let join = |started: io::Result<ScopedJoinHandle<'_, _>>| match started {
            Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(error) => Err(Failure { op: at, error: EvalError::Limit(format!("cannot start a process: {error}")) }),
        };
        (0..count).map(start).collect::<Vec<_>>().into_iter().map(join).collect()
    });
    // One that fails leaves the others waiting, and its error is the one that tells why.
    let cause = outcomes.iter().position(|outcome| outcome.as_ref().is_err_and(|it| it.error != EvalError::Deadlock));
    outcomes.rotate_left(cause.unwrap_or(0));
    outcomes.into_iter().try_fold(Outcome::default(), |mut all, outcome| {
        let own = all.absorb(outcome?);
        all.results.extend(own);
        Ok(all)
    })
}
