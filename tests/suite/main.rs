//! Every integration test, in one binary so that it is linked once.

mod apply;
mod campaigns;
mod check;
mod command;
mod compare;
mod composites;
mod docs;
mod egraph;
mod explain;
mod files;
mod fmt;
mod fuzz;
mod fuzz_targets;
mod lsp;
mod mechanisms;
mod portable;
mod regions;
mod repeats;
mod run;
mod settling;
mod tensorflow;
mod test_items;
mod text;
mod threading;
mod usage;
mod verify;
