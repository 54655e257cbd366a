//! MLIR bytecode and StableHLO portable artifacts.
