//! SMT solvers, which run as processes and read SMT-LIB.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Solver {
    pub name: &'static str,
    path: PathBuf,
}

/// How a solver is to treat bit vectors.
#[derive(Clone, Copy, PartialEq)]
pub enum Tactic {
    Bits,
    /// As integers, which suits long comparisons, and products and quotients with constants.
    Integers,
}

#[derive(Debug)]
pub enum Reply {
    Unsatisfiable,
    /// With the bits of each value that was asked for.
    Satisfiable(Vec<u64>),
    TimedOut,
    /// With what it said instead.
    Failed(String),
}

impl Solver {
    /// In the order in which they are tried.
    pub const NAMES: [&str; 3] = ["z3", "cvc5", "bitwuzla"];

    pub fn on_path(name: &'static str) -> Option<Solver> {
        Some(Solver { name, path: which::which(name).ok()? })
    }

    pub fn in_folder(name: &'static str, folder: &std::path::Path) -> Option<Solver> {
        Some(Solver { name, path: which::which(folder.join(name)).ok()? })
    }

    /// It has a limit of its own too, so that it ends even if we are killed.
    fn options(&self, tactic: Tactic, limit: Duration) -> Option<String> {
        let seconds = limit.as_secs() + 2;
        Some(match (self.name, tactic) {
            ("z3", Tactic::Bits) => format!("-in -T:{seconds} -memory:1024"),
            ("z3", Tactic::Integers) => {
                format!("-in -T:{seconds} -memory:1024 smt.bv.solver=2 tactic.default_tactic=smt")
            }
            ("cvc5", Tactic::Bits) => format!("--lang=smt2 -q --tlimit={seconds}000 --fp-exp"),
            ("cvc5", Tactic::Integers) => format!("--lang=smt2 -q --tlimit={seconds}000 --solve-bv-as-int=sum"),
            (_, Tactic::Bits) => format!("--time-limit {seconds}000"),
            (_, Tactic::Integers) => return None,
        })
    }

    /// Nothing if it has no such tactic.
    pub(crate) fn ask(&self, script: &str, tactic: Tactic, limit: Duration) -> Option<Reply> {
        let mut command = Command::new(&self.path);
        command.args(self.options(tactic, limit)?.split(' '));
        let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn() {
            Ok(child) => child,
            Err(error) => return Some(Reply::Failed(error.to_string())),
        };
        let (mut input, mut output) = (child.stdin.take()?, child.stdout.take()?);
        let (script, (sender, receiver)) = (script.to_owned(), mpsc::channel());
        // A solver that stops reading has failed, which its reply shows.
        std::thread::spawn(move || input.write_all(script.as_bytes()));
        std::thread::spawn(move || {
            let mut reply = String::new();
            sender.send(output.read_to_string(&mut reply).map(|_| reply))
        });
        let reply = receiver.recv_timeout(limit);
        child.kill().and_then(|()| child.wait()).ok();
        Some(match reply {
            Ok(Ok(reply)) => read_reply(&reply),
            Ok(Err(error)) => Reply::Failed(error.to_string()),
            Err(_) => Reply::TimedOut,
        })
    }
}

/// An answer counts only on the first line. After an error, a solver goes on without the line that it could not read.
fn read_reply(reply: &str) -> Reply {
    let bits = |word: &str| match word.split_at_checked(2)? {
        ("#x", digits) => u64::from_str_radix(digits, 16).ok(),
        ("#b", digits) => u64::from_str_radix(digits, 2).ok(),
        _ => None,
    };
    match reply.lines().next().unwrap_or_default().trim() {
        "unsat" => Reply::Unsatisfiable,
        "sat" => Reply::Satisfiable(reply.split(|c: char| c.is_whitespace() || c == ')').filter_map(bits).collect()),
        "unknown" | "timeout" => Reply::TimedOut,
        "" => Reply::Failed("it gave no answer".into()),
        other => Reply::Failed(other.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_after_an_error_is_none() {
        assert!(matches!(read_reply("(error \"unknown sort\")\nunsat\n"), Reply::Failed(_)));
        assert!(matches!(read_reply("unsat\n(error \"no model\")\n"), Reply::Unsatisfiable));
        assert!(matches!(read_reply("sat\r\n((v0 #x1f)\n (v1 #b10))"), Reply::Satisfiable(bits) if bits == [31, 2]));
    }
}
