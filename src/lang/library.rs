//! Everything that some rule files declare, checked and ready to run.

use std::sync::Arc;

use indexmap::IndexMap;
use interp::Numerics;
use ir::diagnostic::{Diagnostic, Source};
use ir::ops::{Registry, Traits};
use ir::{Attr, Module, Name, Op, Type};
use rustc_hash::FxBuildHasher;

use super::declaration::Declaration;
use super::tree::{Clause, Expr, MatchArm, Pattern, Slot, Span};
use super::ty::Ty;

pub type FileId = usize;
pub type RuleId = usize;
pub type FunctionId = usize;

/// One arm of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArmId {
    pub rule: RuleId,
    pub arm: usize,
}

#[derive(Default)]
pub struct Library {
    /// The dialects that it was checked against, and the ops that it declares.
    pub registry: Arc<Registry>,
    pub files: Vec<File>,
    pub rules: Vec<Rule>,
    /// The `fn` items, and each `param` as a function of nothing.
    pub functions: Vec<Function>,
    pub declarations: IndexMap<Name, Declaration, FxBuildHasher>,
    pub groups: Vec<Group>,
    pub tests: Vec<Test>,
    /// The `cost` items. Their arms give numbers.
    pub costs: Vec<Rule>,
    pub natives: Vec<super::Native>,
    /// The modules that rules may import from, as text or bytecode.
    pub linked: Vec<Arc<[u8]>>,
    pub warnings: Vec<Diagnostic>,
    /// Each use of an item's name, with where the item is defined.
    pub references: Vec<(Span, Span)>,
}

pub struct File {
    pub source: Arc<Source>,
    pub doc: String,
    /// The name of a bundled file: its path under `rules/`, without the extension.
    pub bundled: Option<String>,
    /// What it imports, directly or not, nearest first.
    pub imports: Vec<FileId>,
    pub hints: Vec<Hint>,
    /// Those that it opens.
    pub dialects: Vec<&'static str>,
    /// The dialect whose ops its operators stand for.
    pub operators: &'static str,
}

/// A discardable attribute that the rules of a file may drop.
pub struct Hint {
    pub name: Name,
    /// Any value, when absent.
    pub value: Option<Attr>,
}

pub struct Rule {
    pub name: String,
    pub doc: String,
    /// Of its name. A built-in rule has none.
    pub span: Option<Span>,
    pub numerics: Numerics,
    /// Why the rule changes results on purpose, if it does.
    pub changes_results: Option<String>,
    /// Why the fuzzer cannot compare its rewrites, if its author knows that.
    pub unchecked: Option<String>,
    /// Whether matched ops must have no users outside the match.
    pub consume: bool,
    /// Whether it also matches the ops that dequantize their operands.
    pub quantized: bool,
    pub kind: RuleKind,
}

pub enum RuleKind {
    Arms(Vec<Arm>),
    Retype(Box<Retype>),
    /// It rewrites nothing, and is here to be fuzzed and listed as rules are.
    Fact(Box<Fact>),
    FoldConstants,
    MergeDuplicates,
    EraseUnusedSymbols,
}

pub struct Arm {
    /// One pattern for each root.
    pub roots: Vec<Pattern>,
    /// For each root but the first: slots that it shares with those before, and how far below it they lie.
    pub links: Vec<Vec<(Slot, usize)>>,
    pub guard: Vec<Clause>,
    pub body: Expr,
    pub slots: Vec<SlotInfo>,
    /// From `#[sample(name in list)]`.
    pub samples: Vec<(Slot, Expr)>,
    /// Where the arm does something that an e-graph cannot, such as looking at users.
    pub not_equality: Option<Span>,
    /// Whether it reads a fact, and so may depend on ops at any depth.
    pub reads_facts: bool,
    /// Whether it is one direction of `<=>`.
    pub two_way: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct SlotInfo {
    pub name: String,
    pub ty: Ty,
    pub span: Span,
}

pub struct Retype {
    /// From a type to the type that replaces it.
    pub cases: Vec<MatchArm>,
    /// Closures, such as `cast`.
    pub options: Vec<(String, Expr)>,
    pub slots: usize,
}

/// Something that is known of every element of a value. `none` and `false` mean that nothing is.
pub struct Fact {
    pub ty: Ty,
    /// Which values it speaks of. Here and in the cases, the value at hand takes the first slot.
    pub domain: Vec<Clause>,
    /// The guard of each starts with the domain.
    pub cases: Vec<Arm>,
    /// For each case, [the ops](Pattern::ops) that it is about.
    pub heads: Vec<Option<Vec<Name>>>,
    /// Closures. That of a boolean fact takes an element, and any other takes what is known and an element.
    pub claim: Option<Expr>,
    pub join: Option<Expr>,
    pub widen: Option<Expr>,
    /// For the domain and the closures.
    pub slots: usize,
}

pub struct Function {
    pub name: String,
    /// Its parameters take the first slots.
    pub parameters: Vec<Ty>,
    pub result: Ty,
    pub body: Expr,
    pub slots: usize,
    pub builds: bool,
    pub not_equality: bool,
    pub reads_facts: bool,
    /// Whether its result depends only on plain data, and on the types of its `Value` parameters.
    pub is_data: bool,
}

/// A `set`, as one greedy stage, or a `pipeline`.
pub struct Group {
    pub name: String,
    pub doc: String,
    pub span: Span,
    pub is_set: bool,
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// Until no rule applies.
    Greedy(Vec<RuleId>),
    /// On each op that the stage starts with, in order, and not on what it builds.
    Once(Vec<RuleId>),
    /// With limits such as `nodes`.
    Egraph(Vec<RuleId>, Vec<(String, i64)>),
    /// Runs nothing. These rules join the e-graph that `--driver egraph` puts after the greedy stage before.
    Equalities(Vec<RuleId>),
    /// Fails if one of these ops is left.
    Forbid(Vec<Name>, Span),
}

pub struct Test {
    pub name: String,
    pub span: Span,
    /// They take the first slots.
    pub parameters: Vec<Type>,
    pub stages: Vec<Stage>,
    pub input: Expr,
    /// Nothing for `unchanged`.
    pub expected: Option<Expr>,
    pub slots: usize,
}

impl Rule {
    pub fn arms(&self) -> &[Arm] {
        match &self.kind {
            RuleKind::Arms(arms) => arms,
            RuleKind::Fact(fact) => &fact.cases,
            _ => &[],
        }
    }

    pub fn fact(&self) -> Option<&Fact> {
        if let RuleKind::Fact(fact) = &self.kind { Some(fact) } else { None }
    }
}

impl Stage {
    /// Of an e-graph.
    pub const LIMITS: [&str; 3] = ["nodes", "rounds", "segment"];

    pub fn rules(&self) -> &[RuleId] {
        match self {
            Stage::Greedy(rules) | Stage::Once(rules) | Stage::Egraph(rules, _) => rules,
            Stage::Equalities(_) | Stage::Forbid(..) => &[],
        }
    }

    pub fn rules_mut(&mut self) -> Option<&mut Vec<RuleId>> {
        match self {
            Stage::Greedy(rules) | Stage::Once(rules) | Stage::Egraph(rules, _) | Stage::Equalities(rules) => {
                Some(rules)
            }
            Stage::Forbid(..) => None,
        }
    }
}

impl Library {
    pub fn arm(&self, id: ArmId) -> &Arm {
        &self.rules[id.rule].arms()[id.arm]
    }

    /// The declaration that gives a meaning to a call of code outside the module.
    pub fn called_out(&self, module: &Module, op: Op) -> Option<&Declaration> {
        let target = module.attr(op, "call_target_name")?.as_str().filter(|_| module.def(op).has(Traits::CALLS_OUT))?;
        self.declarations.values().find(|declaration| declaration.target.as_deref() == Some(target))
    }

    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file].source.text[span.start..span.end]
    }

    /// Adds a label that points into a rule file.
    pub fn label(&self, report: Diagnostic, span: Span, message: impl Into<String>) -> Diagnostic {
        report.label(&self.files[span.file].source, span.start..span.end, message)
    }

    /// The rules that a file itself holds, in the order written.
    pub fn rules_of(&self, file: FileId) -> Vec<RuleId> {
        self.rules_and_facts_of(file).filter(|&rule| self.rules[rule].fact().is_none()).collect()
    }

    pub fn rules_and_facts_of(&self, file: FileId) -> impl Iterator<Item = RuleId> {
        (0..self.rules.len()).filter(move |&rule| self.rules[rule].span.is_some_and(|span| span.file == file))
    }

    pub fn facts(&self) -> impl Iterator<Item = RuleId> {
        (0..self.rules.len()).filter(|&rule| self.rules[rule].fact().is_some())
    }

    pub fn fact(&self, id: RuleId) -> &Fact {
        self.rules[id].fact().expect("the id is of a fact")
    }

    /// What runs for a file, or for the item of it with that name. `-` and `_` are interchangeable.
    pub fn select(&self, file: FileId, item: Option<&str>) -> Result<Vec<Stage>, Box<Diagnostic>> {
        let Some(item) = item else {
            let main = self.groups.iter().find(|group| group.span.file == file && group.name == "main");
            return Ok(main.map_or_else(|| vec![Stage::Greedy(self.rules_of(file))], |main| main.stages.clone()));
        };
        let name = item.replace('-', "_");
        let reach: Vec<FileId> = std::iter::once(file).chain(self.files[file].imports.iter().copied()).collect();
        let groups = self.groups.iter().map(|group| (&group.name, Some(group.span), group.stages.clone()));
        let rules =
            self.rules.iter().enumerate().map(|(id, rule)| (&rule.name, rule.span, vec![Stage::Greedy(vec![id])]));
        let distance = |span: Option<Span>| {
            span.map_or(Some(reach.len()), |span| reach.iter().position(|&file| file == span.file))
        };
        let visible: Vec<_> =
            groups.chain(rules).filter_map(|(name, span, stages)| Some((distance(span)?, name, stages))).collect();
        match visible.iter().filter(|(_, other, _)| **other == name).min_by_key(|(distance, ..)| distance) {
            Some((.., stages)) => Ok(stages.clone()),
            None => {
                let message = format!("{} has no rule, set or pipeline `{item}`", self.files[file].source.name);
                Err(Diagnostic::error(message).suggest(&name, visible.iter().map(|(_, name, _)| name)).into())
            }
        }
    }
}
