//! Bytecode and portable artifacts on the command line.

use std::fs;

use crate::command::{Folder, rewright};

const TAN: &str = "func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.tan %arg0 : tensor<f32>
  return %0 : tensor<f32>
}";

const EMIT: [&str; 5] = ["apply", "-r", "none", "--emit", "portable"];

#[test]
fn an_artifact_is_detected_by_its_contents() {
    let folder = Folder::with(&[("in.mlir", TAN)]);
    folder.rewright(&[&EMIT[..], &["in.mlir", "--target-version", "1.4.0", "-o", "out.mlir"]].concat()).success();
    let artifact = fs::read(folder.path("out.mlir")).unwrap();
    assert!(artifact.starts_with(b"ML\xEFR\x0DStableHLO_v1.4.0\0"));

    let text = rewright(&["apply", "-r", "none"], TAN).success();
    assert_eq!(folder.rewright(&["apply", "-r", "none", "out.mlir"]).success(), text);
    assert_eq!(rewright(&["apply", "-r", "none", "--split-input-file"], &artifact).success(), text);

    let error = rewright(&["apply", "-r", "none"], &artifact[..50]).failure(2);
    assert!(error.contains("cannot read the bytecode in <stdin>: it is cut short or corrupt"), "{error}");
}

#[test]
fn what_cannot_be_written_is_explained() {
    let several = format!("{TAN}\n// -----\n{TAN}");
    let cases: [(&[&str], &str, &str); 5] = [
        (&["--target-version", "1.0.0"], TAN, "`stablehlo.tan` is not in StableHLO 1.0.0: it needs 1.4.0"),
        (&["--target-version", "9.0.0"], TAN, "StableHLO 9.0.0 is not supported"),
        (&[], r#""some.op"() : () -> ()"#, "`some.op` is in no version of StableHLO"),
        (&["--generic"], TAN, "`--generic` needs `--emit text`"),
        (&["--split-input-file"], &several, "holds one module"),
    ];
    for (options, input, wanted) in cases {
        let error = rewright(&[&EMIT, options].concat(), input).failure(2);
        assert!(error.contains(wanted), "{error}");
    }
}
