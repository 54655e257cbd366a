//! A whole file: aliases, top-level ops and resources.

use ir::diagnostic::Diagnostic;
use ir::{Module, Name, Resource, SharedText, name};

use super::{Parser, Read};

/// Few ops are shorter than twice this, which leaves room for those that rewrites add. Room that is not used costs only
/// address space. The size of a file with weights says little, hence the cap.
const BYTES_PER_OP: usize = 32;
const MOST_RESERVED_OPS: usize = 1 << 20;

impl Parser<'_> {
    pub fn file(mut self) -> Read<Module> {
        self.refuse_other_languages()?;
        self.module.reserve(MOST_RESERVED_OPS.min(self.rest().len() / BYTES_PER_OP));
        let body = self.module.body();
        while !self.at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.at("{-#") => self.resources()?,
                _ => drop(self.op(body)?),
            }
        }
        self.check_labels()?;
        self.check_all_defined()?;
        self.resolve_locations()?;
        self.unwrap_explicit_module();
        self.module.bind_resources();
        Ok(self.module)
    }

    fn refuse_other_languages(&self) -> Read<()> {
        if self.text[self.start..].trim_start_matches('\u{feff}').trim_start().is_empty() {
            let report = Diagnostic::error(format!("{} is empty", self.source.name));
            return Err(Box::new(report.help("check that the program which wrote it finished")));
        }
        let (message, help) = match self.peek_word() {
            "HloModule" | "ENTRY" => (
                "this is HLO text, not MLIR",
                "export StableHLO instead; in JAX, that is `jax.jit(f).lower(...).as_text()` before `.compile()`",
            ),
            "rule" | "pat" | "fn" | "class" | "set" | "pipeline" | "use" | "op" => {
                ("this is a rule file, not an MLIR module", "give the module first, and rule files after `-r`")
            }
            _ => return Ok(()),
        };
        Err(Box::new(self.report(self.token_at(self.position), message).help(help)))
    }

    /// Top-level ops are read into a module of their own, which is not needed if they are one module.
    fn unwrap_explicit_module(&mut self) {
        let module = &mut self.module;
        let (implicit, body) = (module.root(), module.body());
        if let Some(op) = module.first_op(body).filter(|&op| module.next(op).is_none())
            && module.name(op) == name!("builtin.module")
            && module.regions(op).len() == 1
            && module.only_block(module.region(op, 0)).is_some()
        {
            module.detach(op);
            module.set_root(op);
            module.erase(implicit);
        }
    }

    /// `{-# section: { group: { key: value } } #-}`
    fn resources(&mut self) -> Read<()> {
        self.delimited("{-#", "#-}", |p| {
            let section = p.resource_key()?;
            p.delimited("{", "}", |p| {
                let group = p.resource_key()?;
                p.delimited("{", "}", |p| {
                    let (key, start) = (p.resource_key()?, p.position);
                    match p.peek() {
                        b'"' => p.advance_to(p.string_end(start)?),
                        _ => drop(p.boolean().map_err(|_| p.expected("a string, `true` or `false`"))?),
                    }
                    let text = SharedText::new(p.source, start..p.previous_end);
                    p.module.resources.push(Resource { section, group, key, text });
                    Ok(())
                })
            })
        })
    }

    fn resource_key(&mut self) -> Read<Name> {
        let key = self.name("a key")?;
        self.expect(":").map(|()| key)
    }
}
