//! The command line. All I/O happens here.
