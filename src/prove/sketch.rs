//! The graphs of elementwise ops that a pattern stands for: one for each alternative, class member and case of a field.

use ir::Name;
use ir::ops::{FieldKind, Traits};
use rustc_hash::FxHashMap;

use crate::fuzz::syntax::{Part, reach};
use crate::lang::Library;
use crate::lang::builtins::{BuiltinId, Types};
use crate::lang::declaration::{Declaration, Domain, FieldInfo};
use crate::lang::library::Arm;
use crate::lang::tree::{Expr, ExprKind, Head, Item, Literal, OpPattern, Operands, Others, Pattern, PatternKind, Slot};
use crate::lang::ty::cases_of;
use crate::rewrite::{Forks, Val};

const MOST_SKETCHES: usize = 20_000;

/// A field's value. It is plain data, so that threads can share a sketch.
pub type Setting = (Name, Literal);

#[derive(Clone)]
pub enum Node<'a> {
    /// Any value.
    Input,
    /// A splat of any number.
    Splat,
    Literal(&'a Expr),
    Op {
        name: Name,
        operands: Vec<usize>,
        settings: Vec<Setting>,
    },
    /// A name has turned out to stand for that node.
    Alias(usize),
}

pub struct Sketch<'a> {
    /// Each comes after its operands, and the root is last. None is an alias.
    pub nodes: Vec<Node<'a>>,
}

/// Why a pattern has no sketches.
#[derive(Clone, Copy, PartialEq)]
pub enum Unsketched {
    NotElementwise,
    Unlisted(&'static str),
    /// These choices make no program, though others may.
    Contradiction,
}

use Unsketched::*;

struct Sketcher<'a, 'f> {
    library: &'a Library,
    forks: &'f mut Forks,
    nodes: Vec<Node<'a>>,
    values: FxHashMap<Slot, usize>,
    classes: FxHashMap<Slot, Name>,
    /// Whether the ops are replaced, and so could lose a field.
    rewrites: bool,
}

pub fn sketches<'a>(library: &'a Library, arm: &'a Arm, rewrites: bool) -> Result<Vec<Sketch<'a>>, Unsketched> {
    let ([root], mut forks, mut found, mut unlisted) = (&arm.roots[..], Forks::default(), Vec::new(), None) else {
        return Err(NotElementwise);
    };
    for _ in 0..MOST_SKETCHES {
        let (nodes, values, classes) = Default::default();
        let mut sketcher = Sketcher { library, forks: &mut forks, nodes, values, classes, rewrites };
        match sketcher.value(root).and_then(|root| sketcher.finish(root)) {
            Ok(sketch) => found.push(sketch),
            Err(Contradiction) => {}
            Err(NotElementwise) => return Err(NotElementwise),
            // Another alternative may yet show that the arm is not elementwise at all.
            Err(why) => unlisted = Some(why),
        }
        if !forks.advance() {
            return unlisted.map_or(Ok(found), Err);
        }
    }
    Err(Unlisted("its pattern has too many forms"))
}

/// Whether a declaration reads no shape, and builds no op that is plainly of another kind. Tracing sees to the rest.
fn has_elementwise_meaning(library: &Library, op: Name) -> bool {
    let Some(declaration @ Declaration { meaning: Some(meaning), .. }) = library.declarations.get(&op) else {
        return false;
    };
    let written = declaration
        .results
        .iter()
        .chain([meaning])
        .map(Part::Expr)
        .chain(declaration.verifier.iter().map(Part::Clause));
    let is_elementwise = |part| match part {
        Part::Expr(Expr { kind: ExprKind::Builtin(named, _), .. }) => {
            named.iter().all(|it| !matches!(it.id, BuiltinId::Types(Types::Rank | Types::Shape | Types::Size)))
        }
        Part::Expr(Expr { kind: ExprKind::Build(build), .. })
            if let ExprKind::Literal(Literal::OpName(built)) = build.op.kind =>
        {
            library.def(built).has(Traits::ELEMENTWISE) || library.def(built).is_declared()
        }
        _ => true,
    };
    library.def(op).has(Traits::PURE) && written.flat_map(|part| reach(library, part)).all(is_elementwise)
}

impl<'a> Sketcher<'a, '_> {
    fn add(&mut self, node: Node<'a>) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn find(&self, node: usize) -> usize {
        if let Node::Alias(other) = self.nodes[node] { self.find(other) } else { node }
    }

    fn pick<'o, T>(&mut self, options: &'o [T]) -> Result<&'o T, Unsketched> {
        options.get(self.forks.choose(options.len())).ok_or(Contradiction)
    }

    fn value(&mut self, pattern: &'a Pattern) -> Result<usize, Unsketched> {
        match &pattern.kind {
            PatternKind::Any => Ok(self.add(Node::Input)),
            PatternKind::Bind(slot) => {
                let input = self.add(Node::Input);
                self.name(*slot, input)
            }
            PatternKind::Named(slot, inner) => self.value(inner).and_then(|node| self.name(*slot, node)),
            PatternKind::Guarded { pattern, .. } => self.value(pattern),
            PatternKind::Either(alternatives) => self.pick(alternatives).and_then(|one| self.value(one)),
            PatternKind::Splat(_) => Ok(self.add(Node::Splat)),
            PatternKind::Equal(literal) => Ok(self.add(Node::Literal(literal))),
            PatternKind::Near(_) => Err(Unlisted("it matches numbers that are near a literal")),
            PatternKind::Op(op) => self.op(op),
            _ => Err(NotElementwise),
        }
    }

    fn name(&mut self, slot: Slot, node: usize) -> Result<usize, Unsketched> {
        let earlier = *self.values.entry(slot).or_insert(node);
        let (ours, theirs) = (self.find(node), self.find(earlier));
        match (&self.nodes[ours], &self.nodes[theirs]) {
            _ if ours == theirs => {}
            (Node::Input, _) => self.nodes[ours] = Node::Alias(theirs),
            (_, Node::Input) => self.nodes[theirs] = Node::Alias(ours),
            _ => return Err(Unlisted("one name stands for two patterns")),
        }
        Ok(node)
    }

    fn op(&mut self, pattern: &'a OpPattern) -> Result<usize, Unsketched> {
        let members = pattern.head.members().ok_or(NotElementwise)?;
        let name = match pattern.head {
            Head::Class { slot, .. } if let Some(&chosen) = self.classes.get(&slot) => chosen,
            Head::Class { slot, .. } => {
                self.pick(members).map(|&chosen| *self.classes.entry(slot).or_insert(chosen))?
            }
            Head::Named(name) => name,
        };
        let def = self.library.def(name);
        if !(def.has(Traits::ELEMENTWISE) || has_elementwise_meaning(self.library, name))
            || def.results != Some(1)
            || def.operands.iter().any(|group| group.variadic)
        {
            return Err(NotElementwise);
        }
        let operands = match &pattern.operands {
            Operands::Flat(items) if let [Item::Spread(Pattern { kind: PatternKind::Any, .. })] = items[..] => {
                def.operands.iter().map(|_| self.add(Node::Input)).collect()
            }
            Operands::Flat(items) if items.iter().any(|item| matches!(item, Item::Spread(_))) => {
                let is_plain = |item: &Item<Pattern>| {
                    matches!(item, Item::One(_)) || matches!(item.inner().kind, PatternKind::Bind(_) | PatternKind::Any)
                };
                return Err(if items.iter().all(is_plain) {
                    Unlisted("it takes operands as a list")
                } else {
                    NotElementwise
                });
            }
            _ => pattern
                .operand_patterns()
                .into_iter()
                .map(|operand| self.value(operand))
                .collect::<Result<Vec<_>, _>>()?,
        };
        if operands.len() != def.operands.len() {
            return Err(Contradiction);
        }
        if !pattern.attrs.is_empty() || pattern.results.is_some() {
            return Err(Unlisted("it matches attributes or whole types"));
        }
        let settings = self.library.fields(def).filter_map(|field| self.setting(name, pattern, field).transpose());
        let settings = settings.collect::<Result<_, _>>()?;
        Ok(self.add(Node::Op { name, operands, settings }))
    }

    /// Nothing for a field that keeps its default, or that is the type of the result.
    fn setting(&mut self, op: Name, pattern: &OpPattern, field: FieldInfo) -> Result<Option<Setting>, Unsketched> {
        let named = pattern.fields.iter().find(|(name, _)| *name == field.name).map(|(_, pattern)| &pattern.kind);
        let declared =
            self.library.declarations.get(&op).and_then(|op| op.fields.iter().find(|it| it.name == field.name));
        let literal =
            |expr: &Expr| if let ExprKind::Literal(literal) = &expr.kind { Some(literal.clone()) } else { None };
        let options: Option<Vec<Literal>> =
            match (field.kind.ok_or(NotElementwise)?, named, declared.map(|it| &it.domain)) {
                (FieldKind::ResultElem, ..) => return Ok(None),
                (_, None, _) if pattern.others == Others::MustBeDefault => return Ok(None),
                (_, Some(PatternKind::Equal(expr)), _) => literal(expr).map(|only| vec![only]),
                (kind @ (FieldKind::Enum(_) | FieldKind::Numbered(..)), ..) => {
                    let cases = cases_of(kind).iter().map(|case| Literal::Case(Name::new(case)));
                    Some(cases.chain(field.optional.then_some(Literal::None)).collect())
                }
                (FieldKind::Bool, ..) => Some(vec![Literal::Bool(false), Literal::Bool(true)]),
                (_, _, Some(Domain::OneOf(options))) => options.iter().map(literal).collect(),
                // Such as the accuracy that is asked of a backend, which no kernel reads.
                (FieldKind::Any, None, None)
                    if field.optional && !(self.rewrites && pattern.others == Others::Dropped) =>
                {
                    return Ok(None);
                }
                _ => None,
            };
        let options = options.ok_or(Unlisted("a field has too many values to list"))?;
        Ok(Some((field.name, self.pick(&options)?.clone())).filter(|(_, value)| !matches!(Val::from(value), Val::None)))
    }

    fn finish(&self, root: usize) -> Result<Sketch<'a>, Unsketched> {
        let mut sketch = Sketch { nodes: Vec::new() };
        self.place(root, &mut FxHashMap::default(), &mut sketch)?;
        Ok(sketch)
    }

    fn place(
        &self,
        node: usize,
        places: &mut FxHashMap<usize, Option<usize>>,
        sketch: &mut Sketch<'a>,
    ) -> Result<usize, Unsketched> {
        let node = self.find(node);
        if let Some(&place) = places.get(&node) {
            // Without a place yet, it would be its own operand.
            return place.ok_or(Contradiction);
        }
        places.insert(node, None);
        let mut placed = self.nodes[node].clone();
        if let Node::Op { operands, .. } = &mut placed {
            operands
                .iter_mut()
                .try_for_each(|operand| self.place(*operand, places, sketch).map(|place| *operand = place))?;
        }
        sketch.nodes.push(placed);
        places.insert(node, Some(sketch.nodes.len() - 1));
        Ok(sketch.nodes.len() - 1)
    }
}
