//! Every integration test, in one binary so that it is linked once.

mod command;
mod files;
mod fmt;
mod usage;
