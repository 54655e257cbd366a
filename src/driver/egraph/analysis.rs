//! What is known of each class.

use egg::{Analysis, DidMerge, EGraph, Id};
use ir::{Attr, Dict};

use super::graph::Node;
use crate::lang::RuleId;
use crate::rewrite::{Val, is_known};

#[derive(Debug, Default)]
pub struct Knowledge {
    /// Two classes must agree on these two to merge. Rules that round can lead from one constant to another, step by step.
    pub constant: Option<Attr>,
    pub attrs: Dict,
    /// What `fact` items have said of any member, in the module or in an earlier round. All of it holds of the class.
    pub facts: Vec<(RuleId, Val)>,
}

impl Knowledge {
    pub fn agrees_with(&self, other: &Knowledge) -> bool {
        self.attrs == other.attrs && self.constant.iter().zip(&other.constant).all(|(ours, theirs)| ours == theirs)
    }

    /// What a round has worked out takes in all that was known of the class before it.
    pub fn learn(&mut self, facts: &[(RuleId, Val)]) {
        self.facts.retain(|(old, _)| facts.iter().all(|(new, _)| new != old));
        self.facts.extend(facts.iter().filter(|(_, known)| is_known(known)).cloned());
    }
}

pub struct KeepKnowledge;

impl Analysis<Node> for KeepKnowledge {
    type Data = Knowledge;

    /// Most classes are never asked about, so a fact is worked out only when a guard reads it.
    fn make(_: &mut EGraph<Node, Self>, _: &Node, _: Id) -> Knowledge {
        Knowledge::default()
    }

    fn merge(&mut self, kept: &mut Knowledge, other: Knowledge) -> DidMerge {
        kept.constant = kept.constant.take().or(other.constant);
        kept.facts.extend(other.facts);
        // Each round works facts out afresh from those of the children, so no parent needs to be made again.
        DidMerge(false, false)
    }
}
