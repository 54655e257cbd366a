//! Locations.

use std::sync::Arc;

use ir::{Attr, Block, Elem, Location, LocationKind, Op, Sign};
use memchr::{memchr_iter, memrchr};
use rustc_hash::FxHashMap;

use super::{Parser, Read};
use crate::text::THE_INPUT;

/// Columns are counted up to here.
const LONGEST_LINE: usize = 1 << 16;

/// Call stacks nest one level for each frame, so locations may go deeper than anything else.
const MOST_LOCATION_NESTING: usize = 1000;

impl Parser<'_> {
    /// The `loc(…)` of an op or an argument, if it is next. Only here may an alias precede its definition.
    #[inline]
    pub fn trailing_location(&mut self) -> Read<Location> {
        if !self.eat("loc") {
            return Ok(Location::UNKNOWN);
        }
        self.module.has_locations = true;
        self.between("(", ")", |p| {
            let start = p.position;
            if p.peek() != b'#' || p.aliases.get(&p.text[start..p.name_end(start)]).is_some() {
                return p.location();
            }
            let name = p.sigil_name(b'#', "the name of an alias")?;
            let stand_in = || Location::new(LocationKind::Fused { parts: Vec::new(), metadata: None });
            Ok(p.aliases.awaited.entry(name).or_insert_with(|| (stand_in(), start)).0.clone())
        })
    }

    /// The place of the next token, if the module has locations.
    pub(super) fn current_location(&mut self) -> Location {
        if !self.module.has_locations {
            return Location::UNKNOWN;
        }
        let (offset, line) = self.known_line;
        let (before, since) = (&self.text.as_bytes()[..self.position], offset.min(self.position)..);
        let line = line + memchr_iter(b'\n', &before[since]).count();
        self.known_line = (self.position, line);
        // One very long line must not be searched again for each argument.
        let nearby = &before[before.len().saturating_sub(LONGEST_LINE)..];
        let column = nearby.len() - memrchr(b'\n', nearby).map_or(0, |newline| newline + 1) + 1;
        let (line, column) = (line as u32, column as u32);
        Location::new(LocationKind::File { file: THE_INPUT.into(), line, column, end_line: line, end_column: column })
    }

    /// What is inside `loc(…)`.
    pub(super) fn location(&mut self) -> Read<Location> {
        let start = self.position;
        if self.peek() == b'#' {
            let Attr::Location(location) = self.shared_alias(MOST_LOCATION_NESTING)? else {
                return Err(self.error(start, "this is not a location"));
            };
            return Ok(location);
        }
        if self.eat("unknown") {
            return Ok(Location::UNKNOWN);
        }
        self.nested_within(MOST_LOCATION_NESTING, Parser::location_kind).map(Location::new)
    }

    fn location_kind(&mut self) -> Read<LocationKind> {
        if self.eat("callsite") {
            return self.between("(", ")", |p| {
                let callee = p.location()?;
                p.expect("at")?;
                Ok(LocationKind::CallSite { callee, caller: p.location()? })
            });
        }
        if self.eat("fused") {
            let metadata = if self.at("<") { Some(self.between("<", ">", Parser::attr)?) } else { None };
            return Ok(LocationKind::Fused { metadata, parts: self.list("[", "]", Parser::location)? });
        }
        if self.peek() != b'"' {
            return Err(self.expected("a location"));
        }
        let name: Arc<[u8]> = self.string()?.into();
        if self.at(":") {
            return self.file_location(name);
        }
        let child = if self.at("(") { self.between("(", ")", Parser::location)? } else { Location::UNKNOWN };
        Ok(LocationKind::Name { name, child })
    }

    /// `:line`, `:line:column`, or the latter with `to :column` or `to line:column`.
    fn file_location(&mut self, file: Arc<[u8]>) -> Read<LocationKind> {
        let number = |p: &mut Self| p.number(Elem::Int(Sign::Unsigned, 32)).map(|number| number as u32);
        let after_colon = |p: &mut Self| p.expect(":").and_then(|()| number(p));
        let line = after_colon(self)?;
        let column = if self.at(":") { after_colon(self)? } else { 0 };
        let (end_line, end_column) = match self.eat("to") {
            true => (if self.at(":") { line } else { number(self)? }, after_colon(self)?),
            false => (line, column),
        };
        Ok(LocationKind::File { file, line, column, end_line, end_column })
    }

    /// Replaces the stand-ins for aliases that were defined after their use.
    pub(super) fn resolve_locations(&mut self) -> Read<()> {
        self.module.has_inline_locations = self.module.has_locations && !self.aliases.has_locations();
        let mut awaited: Vec<_> = std::mem::take(&mut self.aliases.awaited).into_iter().collect();
        if awaited.is_empty() {
            return Ok(());
        }
        awaited.sort_unstable_by_key(|(_, (_, first_use))| *first_use);
        let mut resolved = FxHashMap::default();
        for (name, (stand_in, first_use)) in &awaited {
            let Some(Attr::Location(location)) = self.aliases.get(name) else {
                let range = *first_use..first_use + name.len();
                return Err(Box::new(self.report(range, format!("`{name}` is never defined as a location"))));
            };
            resolved.insert(stand_in.identity(), location.clone());
        }
        let module = &mut self.module;
        for op in (0..module.op_bound()).map(Op::from_index) {
            if let Some(location) = resolved.get(&module.location(op).identity()) {
                module.set_location(op, location.clone());
            }
            let blocks: Vec<Block> = module.regions(op).flat_map(|region| module.blocks(region)).copied().collect();
            for block in blocks {
                for index in 0..module.arguments(block).len() {
                    if let Some(location) = resolved.get(&module.argument_location(block, index).identity()) {
                        module.set_argument_location(block, index, location.clone());
                    }
                }
            }
        }
        Ok(())
    }
}
