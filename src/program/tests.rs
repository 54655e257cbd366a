//! Reading and writing bytecode. The binary fixtures are jaxlib's: see `tests/bytecode/make.py`.

use dialects::bundled;
use dialects::stablehlo::{Export, Version, portable_version};
use ir::{Attr, Dict, Module};
use mlir::bytecode::codes::attr;
use mlir::bytecode::wire::{MAGIC, Section, Sink, has};
use mlir::bytecode::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::unread::parts;
use crate::Program;

macro_rules! fixture {
    ($name:literal) => {
        include_bytes!(concat!("../../tests/bytecode/", $name)).as_slice()
    };
}

const SAMPLES: [&[u8]; 5] = [
    fixture!("sample-0.mlirbc"),
    fixture!("sample-3.mlirbc"),
    fixture!("sample-6.mlirbc"),
    fixture!("sample-0.9.0.mlirbc"),
    fixture!("sample-1.17.0.mlirbc"),
];
const BRANCHES: [&[u8]; 2] = [fixture!("branches-5.mlirbc"), fixture!("branches-6.mlirbc")];
const QUANTIZED: [&[u8]; 2] = [fixture!("quantized-6.mlirbc"), fixture!("quantized-1.0.0.mlirbc")];
const RECENT: [&[u8]; 3] =
    [fixture!("recent-6.mlirbc"), fixture!("recent-1.25.1.mlirbc"), fixture!("recent-1.27.0.mlirbc")];
const EXPORT: &[u8] = fixture!("exported.bin");

fn program(bytes: &[u8]) -> Program {
    Program::from_bytes("test", bytes.to_vec()).unwrap_or_else(|error| panic!("{error}"))
}

/// The text without locations, and each op's fields, where text would hide a difference in how they are held.
fn contents(bytes: &[u8]) -> (String, Vec<Dict>) {
    let mut program = program(bytes);
    program.module.has_locations = false;
    let module = &program.module;
    (program.to_string(), module.walk(module.root()).map(|op| module.fields(op).clone()).collect())
}

fn refusal(result: Result<Module>) -> String {
    result.map(drop).unwrap_err().to_string()
}

#[test]
fn every_container_and_artifact_reads_as_its_text() {
    let texts =
        [fixture!("sample.mlir"), fixture!("branches.mlir"), fixture!("quantized.mlir"), fixture!("recent.mlir")];
    for (text, files) in texts.into_iter().zip([&SAMPLES[..], &BRANCHES, &QUANTIZED, &RECENT]) {
        for file in files {
            assert_eq!(contents(file), contents(text));
        }
    }
}

#[test]
fn what_is_written_reads_back_with_its_locations() {
    let mut original = program(fixture!("sample-6.mlirbc"));
    let written = original.clone();
    original.module.inline_resources();
    assert!(original.to_string().contains(r#"loc("-":6:10)"#));
    for (major, minor) in (9..=20).map(|minor| (0, minor)).chain((0..=27).map(|minor| (1, minor))) {
        let artifact = written.to_portable(Version::from([major, minor, 0])).unwrap();
        assert_eq!(program(&artifact).to_string(), original.to_string(), "{major}.{minor}");
    }
}

#[test]
fn what_a_version_lacks_is_refused_until_it_is_added() {
    let cases = [
        ("tensor<f32>", "%0 = stablehlo.tan %a : tensor<f32>", "1.3.0", "1.4.0"),
        (
            "tensor<f32>",
            "%0 = stablehlo.compare LT, %a, %a, WEAKORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>",
            "1.21.0",
            "1.22.0",
        ),
        ("tensor<f32>", "%0 = stablehlo.exp2 %a : tensor<f32>", "1.22.0", "1.23.0"),
        ("tensor<f32>", "%0 = stablehlo.log2 %a : tensor<f32>", "1.22.0", "1.23.0"),
        ("tensor<f32>", "%0 = stablehlo.fma %a, %a, %a : tensor<f32>", "1.23.0", "1.24.0"),
        ("tensor<f8E5M3FNU>", "", "1.24.0", "1.25.0"),
        ("tensor<complex<f16>>", "", "1.26.0", "1.27.0"),
        ("tensor<2xui2>", "", "1.1.0", "1.2.0"),
        ("tensor<2x!quant.uniform<i8:f32:0, {0.5, 2.0:1}>>", "", "0.17.0", "0.18.0"),
        ("memref<2xf32>", "", "1.12.0", "1.13.0"),
        ("!stablehlo.future<tensor<f32>>", "", "1.14.0", "1.15.0"),
        ("tensor<f32>", "stablehlo.custom_call @f() {api_version = 4 : i32} : () -> ()", "1.2.0", "1.3.0"),
        (
            "tensor<f32>",
            "%0 = stablehlo.log %a {result_accuracy = #stablehlo.result_accuracy<ulps = 2, \
             mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<f32>",
            "1.9.0",
            "1.10.0",
        ),
        (
            "tensor<f32>",
            "stablehlo.custom_call @f() {a.b = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes=[<name \
             = \"x,>\", size = 4>]>, axes = [#stablehlo.axis_ref<name = \"x,>\", sub_axis_info = (1)2>]>} : () -> ()",
            "1.15.0",
            "1.16.0",
        ),
    ];
    for (ty, op, lacking, having) in cases {
        let original = program(format!("func.func @main(%a: {ty}) {{\n{op}\nreturn\n}}").as_bytes());
        let error = original.to_portable(lacking.parse().unwrap()).unwrap_err().to_string();
        assert!(error.contains(&format!("it needs {having}")), "{error}");
        let artifact = original.to_portable(having.parse().unwrap()).unwrap();
        assert_eq!(program(&artifact).to_string(), original.to_string());
    }
}

#[test]
fn unknown_versions_ops_and_encodings_are_named() {
    let edited = |from: &[u8], to: &[u8]| {
        let mut file = fixture!("sample-1.17.0.mlirbc").to_vec();
        let start = memchr::memmem::find(&file, from).unwrap();
        file[start..][..to.len()].copy_from_slice(to);
        refusal(read(bundled(), &file))
    };
    assert_eq!(edited(b"R\x0D", b"R\x0F"), "its format has version 7, and 6 is the newest known");
    assert_eq!(edited(b"v1.17", b"v0.07"), "StableHLO 0.07.0 is not supported, only 0.9.0 to 1.27.0");
    assert_eq!(edited(b"gather_v2", b"gather_v9"), "it has the op `vhlo.gather_v9`, which StableHLO 1.27.0 does not");
    assert!(edited(b"\0sdy\0", b"\0abc\0").contains("the properties of `abc.mesh`"));
    assert!(refusal(read(bundled(), &with_attributes(&[vec![99]]))).ends_with("attribute 99 of the dialect `builtin`"));
}

#[test]
fn a_newer_artifact_is_read_and_keeps_its_version() {
    let mut file = RECENT[2].to_vec();
    let start = memchr::memmem::find(&file, b"1.27.0").unwrap();
    file[start..][..6].copy_from_slice(b"1.77.3");
    let written = program(&file).serialize().unwrap();
    assert_eq!(portable_version(&written).unwrap().to_string(), "1.77.3");
    assert_eq!(contents(&written), contents(RECENT[2]));
}

#[test]
fn a_dot_with_further_operands_is_refused_by_name() {
    assert!(refusal(read(bundled(), fixture!("sparse-dot-1.26.0.mlirbc"))).contains("a dot with `sparsity_config`"));
}

/// The export with its artifact and the way to it blanked, which leaves all that JAX saved around them.
fn wrapper(file: &[u8], place: &std::ops::Range<usize>) -> Vec<u8> {
    let mut wrapper = file[..EXPORT.len()].to_vec();
    wrapper[place.start - 4..place.end].fill(0);
    wrapper
}

#[test]
fn an_export_takes_a_shorter_or_longer_module_and_keeps_the_rest() {
    let place = Export::artifact(EXPORT).unwrap().contents;
    let mut file = EXPORT.to_vec();
    let mut sizes = Vec::new();
    for length in [0, 5000, 5001, 0] {
        let mut edited = program(&file);
        let (root, note) = (edited.module.root(), Attr::string(&"x".repeat(length)));
        edited.module.set_attributes(root, Dict::EMPTY, Dict::of("a.note".into(), note));
        file = edited.serialize().unwrap();
        assert_eq!(program(&file).to_string(), edited.to_string());
        assert_eq!(program(&file).target_version().to_string(), "1.25.1");
        let changed = wrapper(&file, &place).into_iter().zip(wrapper(EXPORT, &place)).filter(|(a, b)| a != b);
        assert!(changed.count() <= 4, "only the offset of the artifact may change");
        sizes.push(file.len());
    }
    assert!(sizes[0] == EXPORT.len() && sizes[2] - sizes[1] < 8 && sizes[3] < sizes[1] - 4900, "{sizes:?}");
}

#[test]
fn an_export_refuses_a_module_that_it_does_not_describe() {
    let other = program(b"func.func @main() { return }").module;
    let error = Program { module: other, ..program(EXPORT) }.serialize().unwrap_err();
    assert!(error.to_string().contains("the type of `@main` has changed"), "{error}");
}

#[test]
fn an_export_that_is_cut_short_is_an_error() {
    let padding = EXPORT.iter().rev().take_while(|&&byte| byte == 0).count();
    for length in 0..=EXPORT.len() - padding {
        let error = Program::from_bytes("test", EXPORT[..length].to_vec()).unwrap_err().to_string();
        assert!(
            length < 1000 || error.contains("cannot read the JAX export in test: it is cut short"),
            "{length}: {error}"
        );
    }
}

/// A file whose one op has the last of these builtin attributes as its location.
fn with_attributes(attrs: &[Vec<u64>]) -> Vec<u8> {
    let numbers = |numbers: &[u64]| numbers.iter().fold(&mut Sink::default(), |out, &n| out.number(n)).clone();
    let (mut sizes, mut entries) = (numbers(&[attrs.len() as u64, 0, 0, attrs.len() as u64]), Sink::default());
    for attr in attrs.iter().map(|attr| numbers(attr)) {
        sizes.flagged(attr.0.len() as u64, true);
        entries.raw(&attr.0);
    }
    let mut file = Sink::default();
    file.raw(MAGIC).number(0).text("test");
    file.section(Section::Strings, numbers(&[3, 5, 3, 8]).text("builtin").text("op").text("test"), 1);
    file.section(Section::Dialects, &numbers(&[2, 0, 2, 1, 1, 1]), 1);
    file.section(Section::EntrySizes, &sizes, 1).section(Section::Entries, &entries, 1);
    file.section(Section::Ops, numbers(&[2, 0]).raw(&[0]).count(attrs.len() - 1), 1);
    file.0
}

#[test]
fn locations_that_loop_or_explode_are_refused() {
    let chain = |length: u64, link: fn(u64) -> Vec<u64>| {
        let links = (0..length).map(link);
        read(bundled(), &with_attributes(&Vec::from_iter([vec![attr::UNKNOWN_LOCATION]].into_iter().chain(links))))
    };
    assert!(chain(900, |previous| vec![attr::CALL_SITE, 0, previous]).is_ok());
    assert!(refusal(chain(100_000, |previous| vec![attr::CALL_SITE, 0, previous])).contains("deep"));
    assert!(refusal(chain(1, |_| vec![attr::CALL_SITE, 1, 1])).contains("deep"));
    assert!(refusal(chain(64, |previous| vec![attr::CALL_SITE, previous, previous])).contains("expand"));
    assert!(refusal(chain(1, |_| vec![attr::FUSED, 1 << 60])).contains("no room"));
}

#[test]
fn regions_nest_only_so_deep() {
    let mut file = Sink(with_attributes(&[vec![attr::UNKNOWN_LOCATION]]));
    let mut ops = Sink::default();
    for _ in 0..100_000 {
        ops.flagged(1, false).number(0).raw(&[has::REGIONS]).number(0).flagged(1, false).count(1).count(0);
    }
    // The six bytes of the section with the one op come last.
    file.0.truncate(file.0.len() - 6);
    assert_eq!(refusal(read(bundled(), &file.section(Section::Ops, &ops, 1).0)), "its regions nest more than 200 deep");
}

#[test]
fn every_truncation_is_an_error() {
    for file in SAMPLES.into_iter().chain(BRANCHES).chain(QUANTIZED).chain(RECENT) {
        for length in 0..file.len() {
            assert!(read(bundled(), &file[..length]).is_err(), "{length} of {} bytes", file.len());
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    /// A changed byte may still spell a module. If so, it is one that can be printed and stored.
    #[test]
    fn a_corrupt_file_is_an_error_or_a_sound_module(
        file in select([&SAMPLES[..], &BRANCHES, &QUANTIZED, &RECENT, &[EXPORT]].concat()),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), (0..24u8).prop_map(|n| 2 * n + 1)]), 1..3),
    ) {
        let mut file = file.to_vec();
        for (position, byte) in edits {
            *position.get_mut(&mut file) = byte;
        }
        if let Ok(program) = Program::from_bytes("test", file) {
            prop_assert!(program.to_string().contains("module"));
            if let Ok(artifact) = program.to_portable(Version::NEWEST) {
                prop_assert_eq!(read(bundled(), &artifact).map(drop), Ok(()));
            }
            if let Ok(file) = program.serialize() {
                prop_assert!(Program::from_bytes("test", file).is_ok());
            }
        }
    }
}

#[test]
fn only_a_marker_alone_on_its_line_splits() {
    let text = "a // -----\n// ------\n  // ----- \nb\n// -----";
    let parts: Vec<_> = parts(text).into_iter().map(|part| text[part].trim()).collect();
    assert_eq!(parts, ["a // -----\n// ------", "b", ""]);
}
