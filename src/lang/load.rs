//! Finds and parses rule files, and those that they import.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use dsl::ast::{self, ItemKind};
use indexmap::IndexSet;
use interp::Numerics;
use ir::diagnostic::{Diagnostic, Source};
use ir::ops::Registry;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::library::{FileId, Library};
use super::trim::{Needs, drop_equalities, imports, trimmed};
use crate::encoding::{self, is_rule_file};
use crate::threads;

const MOST_IMPORT_DEPTH: usize = 100;

/// A debug build reads the folder as it runs, so that a change to a rule needs no rebuild.
#[derive(rust_embed::Embed)]
#[folder = "rules"]
struct Bundled;

pub(super) fn bundled(path: &Path) -> Option<String> {
    String::from_utf8(Bundled::get(path.to_str()?)?.data.into_owned()).ok()
}

/// The names of all bundled files, sorted: their paths under `rules/` without the extension.
pub fn bundled_names() -> Vec<&'static str> {
    static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| Bundled::iter().map_into().collect());
    PATHS.iter().filter_map(|path| path.strip_suffix(".rw")).sorted().collect()
}

/// A mistake in the syntax of a rule file.
pub fn syntax_error(source: &Arc<Source>, error: dsl::SyntaxError) -> Diagnostic {
    let report = Diagnostic::error(error.message).label(source, error.span.start..error.span.end, "here");
    Diagnostic { help: error.help, ..report }
}

/// Gives the text of a rule file, or says why it can't.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> std::io::Result<String>;

pub fn read_rules(path: &Path) -> std::io::Result<String> {
    let source = encoding::decode(path.display().to_string(), std::fs::read(path)?);
    source.map(|source| source.text.to_string()).map_err(|error| std::io::Error::other(error.message))
}

#[derive(Clone)]
enum Place {
    Bundled(PathBuf),
    Disk(PathBuf),
}

/// The paths are normalized, so their bytes tell, which is far quicker than going by components.
impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        match (self, other) {
            (Place::Bundled(a), Place::Bundled(b)) | (Place::Disk(a), Place::Disk(b)) => a.as_os_str() == b.as_os_str(),
            _ => false,
        }
    }
}

pub(super) struct Parsed {
    place: Place,
    pub source: Arc<Source>,
    pub tree: ast::File,
    /// Directly or not, nearest first.
    pub imports: Vec<FileId>,
}

impl Parsed {
    fn bundled_path(&self) -> Option<&Path> {
        if let Place::Bundled(path) = &self.place { Some(path) } else { None }
    }

    pub fn bundled_name(&self) -> Option<String> {
        Some(self.bundled_path()?.with_extension("").to_string_lossy().replace('\\', "/"))
    }
}

/// Collects rule files, to be checked together into one [`Library`].
pub struct Loader<'a> {
    read: ReadFile<'a>,
    /// The bundled one by default, which parsing need not wait for.
    pub registry: Option<Arc<Registry>>,
    files: Vec<Parsed>,
    /// The files whose imports are being loaded.
    open: Vec<FileId>,
    errors: Vec<Diagnostic>,
    parsed_ahead: FxHashMap<PathBuf, (ast::File, Vec<dsl::SyntaxError>)>,
    /// Functions in Rust that the files may call.
    pub natives: Vec<super::Native>,
    /// A run that only applies rules starts sooner without them.
    pub skips_bundled_tests: bool,
    /// Without it, all is checked.
    pub needs: Option<Needs>,
    /// Stands in for the file whose source has its name.
    pub amended: Option<Arc<Source>>,
}

impl<'a> Loader<'a> {
    pub fn new(read: ReadFile<'a>) -> Loader<'a> {
        Loader {
            read,
            registry: None,
            files: Vec::new(),
            open: Vec::new(),
            errors: Vec::new(),
            parsed_ahead: FxHashMap::default(),
            natives: Vec::new(),
            skips_bundled_tests: false,
            needs: None,
            amended: None,
        }
    }

    /// Loads a path ending in `.rw`, or a bundled name.
    pub fn load(&mut self, name: &str) -> Result<FileId, Box<Diagnostic>> {
        if is_rule_file(name) {
            let loaded = self.load_place(Place::Disk(normalize(Path::new(name))));
            return loaded.map_err(|error| Diagnostic::error(format!("cannot read {name}: {error}")).into());
        }
        self.load_place(Place::Bundled(format!("{}.rw", name.replace('_', "-")).into()))
            .or_else(|_| self.load_place(Place::Bundled(format!("{name}.rw").into())))
            .map_err(|_| {
                let report = Diagnostic::error(format!("there are no bundled rules called `{name}`"));
                let report = report.note("`rewright list` shows them, and the path of a rule file ends in .rw");
                report.suggest(name, bundled_names()).into()
            })
    }

    /// Loads text that stands for the file at `path`.
    pub fn load_text(&mut self, path: &Path, text: String) -> FileId {
        self.parse(Place::Disk(normalize(path)), Source::new(path.display().to_string(), text))
    }

    /// Whether a file that is not bundled imports the bundled one of this name.
    pub fn user_imports(&self, name: &str) -> bool {
        let imports = self.files.iter().filter(|file| file.bundled_name().is_none()).flat_map(|file| &file.imports);
        imports.clone().any(|&file| self.files[file].bundled_name().as_deref() == Some(name))
    }

    /// Checks all that was loaded. Each of `settings` overrides a `param`. The library holds
    /// whatever could be checked, and must not be run if there are errors.
    pub fn check(self, settings: &[(String, String)]) -> (Library, Vec<Diagnostic>) {
        let registry = self.registry.unwrap_or_else(|| Arc::clone(dialects::bundled()));
        let (library, mut errors) = super::check::check(registry, &self.files, settings, self.natives, self.needs);
        if self.needs.is_some() {
            // Such a run ends with its process, which frees the trees at no cost.
            std::mem::forget(self.files);
        }
        errors.splice(0..0, self.errors);
        errors.sort_by_cached_key(|error| {
            error.labels.first().map(|label| (label.source.name.clone(), label.range.start))
        });
        errors.dedup_by(|a, b| {
            a.message == b.message && a.labels.first().map(|l| &l.range) == b.labels.first().map(|l| &l.range)
        });
        (library, errors)
    }

    fn load_place(&mut self, place: Place) -> std::io::Result<FileId> {
        if let Some(known) = self.files.iter().position(|file| file.place == place) {
            return Ok(known);
        }
        let source = match &place {
            Place::Disk(path) => Source::new(path.display().to_string(), (self.read)(path)?),
            Place::Bundled(path) => {
                let text = bundled(path).ok_or(std::io::ErrorKind::NotFound)?;
                Source::new(format!("<bundled>/{}", path.display()), text)
            }
        };
        let amended = self.amended.clone().filter(|amended| amended.name == source.name);
        Ok(self.parse(place, amended.unwrap_or(source)))
    }

    fn parse(&mut self, place: Place, source: Arc<Source>) -> FileId {
        let (mut tree, errors) = match place {
            Place::Bundled(ref path) if self.skips_bundled_tests => {
                self.parsed_ahead.remove(path).unwrap_or_else(|| dsl::parse(&trimmed(&source.text, self.loosest())))
            }
            _ => dsl::parse(&source.text),
        };
        self.errors.extend(errors.into_iter().map(|error| syntax_error(&source, error)));
        if self.open.is_empty() && matches!(place, Place::Bundled(_)) && self.needs.is_some_and(|it| !it.equalities) {
            drop_equalities(&mut tree);
        }
        let is_use = |kind: &&ItemKind| matches!(kind, ItemKind::UseFile(_) | ItemKind::UseDialect(_));
        let uses: Vec<ItemKind> = tree.items.iter().map(|item| &item.kind).filter(is_use).cloned().collect();
        if let Place::Bundled(path) = &place
            && self.open.is_empty()
            && self.skips_bundled_tests
        {
            self.parse_ahead(path, &uses);
        }
        let file = self.files.len();
        self.files.push(Parsed { place, source, tree, imports: Vec::new() });
        self.open.push(file);
        let mut imports: IndexSet<FileId> = uses.iter().filter_map(|item| self.import(file, item)).collect();
        self.open.pop();
        for direct in imports.clone() {
            imports.extend(&self.files[direct].imports);
        }
        self.files[file].imports = imports.into_iter().collect();
        file
    }

    fn loosest(&self) -> Numerics {
        self.needs.map_or(Numerics::FastMath, |needs| needs.numerics)
    }

    /// Parses on two threads what a bundled file will turn out to import. A wrong guess only wastes time.
    fn parse_ahead(&mut self, first: &Path, uses: &[ItemKind]) {
        let near = |importer: &Path, name: &str| [normalize(&importer.with_file_name(name)), name.into()];
        let named = uses.iter().filter_map(|item| if let ItemKind::UseFile(name) = item { Some(name) } else { None });
        let (mut pending, mut texts) = (named.map(|name| near(first, &name.text)).collect_vec(), Vec::new());
        let mut known: FxHashSet<OsString> = self.files.iter().filter_map(Parsed::bundled_path).map_into().collect();
        while let Some(paths) = pending.pop() {
            if !known.contains(paths[0].as_os_str())
                && let Some((path, text)) = paths.into_iter().find_map(|path| bundled(&path).map(|text| (path, text)))
                && known.insert(path.clone().into())
            {
                pending.extend(imports(&text).map(|name| near(&path, name)));
                texts.push((path, text));
            }
        }
        // The longest go first, so that the threads end together.
        texts.sort_by_key(|(_, text)| std::cmp::Reverse(text.len()));
        let (numerics, next) = (self.loosest(), AtomicUsize::new(0));
        let work = || {
            let turns = std::iter::from_fn(|| texts.get(next.fetch_add(1, Ordering::Relaxed)));
            dsl::parse_each(turns.map(|(path, text)| (path.clone(), trimmed(text, numerics))))
        };
        let (theirs, ours) = threads::alongside(work, work);
        self.parsed_ahead.extend(ours.into_iter().chain(theirs));
    }

    /// Opening a dialect imports its declarations, if there are any: `use tf;` reads `tf/ops.rw`.
    fn import(&mut self, importer: FileId, item: &ItemKind) -> Option<FileId> {
        let name = match item {
            ItemKind::UseFile(name) => name,
            ItemKind::UseDialect(dialect) => {
                // A file in the dialect's own folder means the declarations there, even if they are a copy.
                let (Place::Bundled(own) | Place::Disk(own)) = &self.files[importer].place;
                let is_inside = own.parent().is_some_and(|folder| folder.ends_with(&dialect.text));
                let beside = is_inside.then(|| self.find(importer, Path::new("ops.rw")).ok()).flatten();
                let path = Path::new(&dialect.text).join("ops.rw");
                return beside.or_else(|| self.find(importer, &path).ok()).filter(|file| !self.open.contains(file));
            }
            _ => return None,
        };
        let problem = if self.open.len() > MOST_IMPORT_DEPTH {
            Diagnostic::error(format!("imports nest more than {MOST_IMPORT_DEPTH} deep"))
        } else {
            match self.find(importer, Path::new(&name.text)) {
                Ok(file) if !self.open.contains(&file) => return Some(file),
                Ok(file) => {
                    let cycle = self.open.iter().skip_while(|&&open| open != file).chain([&file]);
                    let names: Vec<&str> = cycle.map(|&file| self.files[file].source.name.as_str()).collect();
                    Diagnostic::error(format!("imports form a cycle: {}", names.join(" -> ")))
                }
                Err(error) => Diagnostic::error(format!("cannot import {}: {error}", name.text))
                    .suggest(&name.text, bundled_names().iter().map(|name| format!("{name}.rw"))),
            }
        };
        self.errors.push(problem.label(&self.files[importer].source, name.span.start..name.span.end, "imported here"));
        None
    }

    /// Looks beside the importing file, and then among the bundled ones.
    fn find(&mut self, importer: FileId, path: &Path) -> std::io::Result<FileId> {
        let beside = |file: &Path| normalize(&file.parent().unwrap_or(file).join(path));
        let own = self.files[importer].place.clone();
        let near = match &own {
            Place::Bundled(file) => Place::Bundled(beside(file)),
            Place::Disk(file) => Place::Disk(beside(file)),
        };
        let standard = Place::Bundled(normalize(path));
        // A file may build on the bundled one of its own name.
        if near == own && bundled(path).is_some() {
            return self.load_place(standard);
        }
        match self.load_place(near) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => self.load_place(standard).map_err(|_| error),
            loaded => loaded,
        }
    }
}

/// Removes `.` and `..`, so that two spellings of a path load one file.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}
