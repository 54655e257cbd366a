//! From the records that `llvm-tblgen --dump-json` prints to `op` items.

mod fields;
mod op;
mod records;

use std::path::Path;

use ir::diagnostic::{Diagnostic, Source};
use itertools::Itertools;

use self::op::Draft;
use self::records::Record;
use crate::error::Error;
use crate::lang::Loader;

pub struct Imported {
    /// A rule file.
    pub text: String,
    pub ops: usize,
    pub formats: usize,
    /// What was not carried over, by the name of its op.
    pub losses: Vec<(String, String)>,
}

pub fn import(source: &Source, dialect: Option<&str>) -> Result<Imported, Error> {
    let refuse = |why: String| {
        let report = Diagnostic::error(format!("{} {why}", source.name));
        report.help("`llvm-tblgen --dump-json -I MLIR_INCLUDE Ops.td` prints what this command takes")
    };
    let all = serde_json::from_str(&source.text).map_err(|error| refuse(format!("is not JSON: {error}")))?;
    let drafts = Record::all(&all, "Op").map(Draft::of);
    let drafts = drafts.filter(|draft| dialect.is_none_or(|own| draft.name.split('.').next() == Some(own)));
    let drafts = drafts.sorted_by(|a, b| a.name.cmp(&b.name)).collect_vec();
    if drafts.is_empty() {
        return Err(refuse(dialect.map_or("defines no op".into(), |own| format!("defines no op of `{own}`"))).into());
    }
    if let Some((twice, _)) = drafts.iter().tuple_windows().find(|(a, b)| a.name == b.name) {
        return Err(refuse(format!("defines `{}` twice", twice.name)).into());
    }
    let (mut items, mut formats, mut losses) = (Vec::new(), 0, Vec::new());
    for mut draft in drafts {
        let mut item = checked(&draft);
        if let (Err(why), Some(_)) = (&item, draft.format.take_if(|_| item.is_err())) {
            let why = why.clone();
            item = checked(&draft).inspect(|_| draft.losses.push(format!("no syntax: {why}")));
        }
        match item {
            Ok(item) => items.push(item),
            Err(why) => draft.losses = vec![format!("left out: {why}")],
        }
        formats += usize::from(draft.format.is_some());
        losses.extend(draft.losses.into_iter().map(|loss| (draft.name.clone(), loss)));
    }
    Ok(Imported { text: items.join("\n"), ops: items.len(), formats, losses })
}

/// The op's item as `rewright fmt` lays it out, or else the first thing that is wrong with it.
fn checked(draft: &Draft) -> Result<String, String> {
    let mut loader = Loader::new(&|_| Err(std::io::ErrorKind::NotFound.into()));
    let text = draft.item()?;
    loader.load_text(Path::new("ops.rw"), text.clone());
    match loader.check(&[]).1.into_iter().next() {
        Some(error) => Err(error.message),
        None => Ok(dsl::format(&text).unwrap_or(text)),
    }
}
