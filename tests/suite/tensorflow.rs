//! Runs each `tests/tensorflow/SET/NAME.mlir` through the step of `tf/SET` that its first comments name.
//!
//! `// step:` names the step, and `// library:` a module to link. The output must be the same graph as
//! `NAME.expected.mlir`, unless `// refused:` gives a part of the error that is expected instead.

use std::fs;
use std::path::{Path, PathBuf};

use rewright::{Program, Rules};

use crate::command::{applied, rewright};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn check(set: &str, rules: &Rules, case: &Path) -> Result<(), String> {
    let input = fs::read_to_string(case).unwrap();
    let header = |key: &str| input.lines().find_map(|line| line.strip_prefix(&format!("// {key}: ")));
    let step = format!("{set}:{}", header("step").ok_or("it names no step")?);
    let library = header("library").map(|name| case.with_file_name(name));
    let mut arguments = vec!["apply", case.to_str().unwrap(), "-r", &step];
    arguments.extend(library.iter().flat_map(|path| ["--link", path.to_str().unwrap()]));
    let outcome = rewright(&arguments, "");
    match (header("refused"), outcome.status) {
        (Some(reason), Some(1 | 2)) if outcome.stderr.contains(reason) => return Ok(()),
        (None, Some(0)) => {}
        (_, status) => return Err(format!("it ends with {status:?}\n{}", outcome.stderr)),
    }
    let expected = fs::read_to_string(case.with_extension("expected.mlir")).unwrap();
    let [expected, found] =
        [expected, outcome.stdout].map(|text| rules.canonical_text(&Program::parse(&text).unwrap()));
    if expected == found { Ok(()) } else { Err(format!("expected\n{expected}found\n{found}")) }
}

#[test]
fn every_case_gives_what_is_expected() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for folder in entries(Path::new("tests/tensorflow")).into_iter().filter(|path| path.is_dir()) {
        let set = format!("tf/{}", folder.file_name().unwrap().display());
        let rules = Rules::load(&set).unwrap();
        let is_input = |path: &PathBuf| path.with_extension("").extension().is_none();
        for case in entries(&folder).into_iter().filter(is_input) {
            failures.extend(check(&set, &rules, &case).err().map(|why| format!("{}: {why}", case.display())));
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{} of {count} cases fail\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn meanings_compute_what_tensorflow_does() {
    let path = "tests/tensorflow/meanings.mlir";
    let outcome = rewright(&["run", path, "--meanings", "tf/quant-lift", "--meanings", "tf/tensor-list"], "");
    assert!(!outcome.stderr.contains("opaque"), "{}", outcome.stderr);
    let functions = fs::read_to_string(path).unwrap().matches("func.func").count();
    assert_eq!(outcome.success().matches("checks passed").count(), functions);
}

#[test]
fn an_unknown_size_that_turns_out_to_be_one_is_broadcast() {
    let module = r#"func.func @main() -> tensor<?xi32> {
  %two = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %one = stablehlo.constant dense<5> : tensor<1xi32>
  %a = tensor.cast %two : tensor<2xi32> to tensor<?xi32>
  %b = tensor.cast %one : tensor<1xi32> to tensor<?xi32>
  %sum = "tf.Add"(%a, %b) : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %sum : tensor<?xi32>
}"#;
    assert!(rewright(&["run", "-", "--meanings", "tf/ops"], module).success().contains("[6, 7]"));
}

fn refusal(module: &str, step: &str) -> String {
    rewright(&["apply", "-", "-r", step], module).failure(1)
}

fn position(text: &str, part: &str) -> usize {
    text.find(part).unwrap_or_else(|| panic!("no `{part}` in\n{text}"))
}

#[test]
fn custom_forms_are_read_as_their_generic_ones() {
    let module = r#"tfr.func @tf__twice(%x: !tfr.tensor, %all: !tfr.tensor_list, %at: index) -> !tfr.tensor {
  %mode = tfr.constant "same" -> !tfr.attr
  %item = tfr.get_element %all[%at] : (!tfr.tensor_list, index) -> !tfr.tensor
  %y = tfr.call @tf__add(%x, %item, %mode) : (!tfr.tensor, !tfr.tensor, !tfr.attr) -> !tfr.tensor
  tfr.return %y : !tfr.tensor
}
func.func @main(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>) -> tensor<i1> {
  %r:2 = tf_device.replicate(%c as %all: tensor<f32>, [%a, %b] as %own: tensor<f32>) {n = 2 : i32} {
    %y = tfl.sub %own, %all {fused_activation_function = "NONE"} : tensor<f32>
    tf_device.return %y : tensor<f32>
  }
  %n = mhlo.negate %r#1 : tensor<f32>
  %p = mhlo.compare LT, %n, %a : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %p : tensor<i1>
}"#;
    let generic = applied(module, &["-r", "none", "--generic"]);
    for part in [
        r#""tf_device.replicate"(%arg0, %arg1, %arg2)"#,
        "operandSegmentSizes = array<i32: 2, 1>",
        r#""tfl.sub"(%arg3, %arg4)"#,
        "callee = @tf__add",
        "#mhlo<comparison_direction LT>",
    ] {
        position(&generic, part);
    }
    assert_eq!(applied(&generic, &["-r", "none", "--generic"]), generic);
    let miscounted = module.replace("n = 2", "n = 3");
    assert!(rewright(&["apply", "-", "-r", "none"], miscounted).failure(2).contains("`n` must say"));
}

fn proto_constant(text: &str, ty: &str) -> String {
    let digits: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!(r#"%c = "tf.Const"() {{value = #tf_type<tensor_proto : "0x{digits}"> : {ty}}} : () -> {ty}"#)
}

#[test]
fn a_quantized_constant_is_decoded_or_refused() {
    let ty = "tensor<2x!tf_type.qint8>";
    let module = |text: &str| format!("func.func @main() -> {ty} {{ {} return %c : {ty} }}", proto_constant(text, ty));
    let pair = "tftensor$dtype: DT_QINT8 tensor_shape { dim { size: 2 } } int_val: 7 int_val: -1";
    position(&applied(&module(pair), &["-r", "tf/quant-types:storage"]), "dense<[7, -1]> : tensor<2xi8>");
    for wrong in ["junk", &pair.replace("size: 2", "size: 3"), &pair.replace("QINT8", "QINT16")] {
        assert!(refusal(&module(wrong), "tf/quant-types:storage").contains("not a readable TensorProto"), "{wrong}");
    }
}

fn lowered_result(module: &str) -> String {
    let lowered = applied(module, &["-r", "tf/tensor-list:resize"]);
    assert!(!lowered.contains("variant"), "{lowered}");
    rewright(&["run", "-", "--meanings", "tf/tensor-list"], lowered).success()
}

#[test]
fn a_constant_list_is_stacked() {
    let list = "tensor<!tf_type.variant<tensor<i32>>>";
    let items = "tensors { dtype: DT_INT32 int_val: 4 } tensors { dtype: DT_INT32 int_val: 9 }";
    let text = format!(r#"tftensor$variant_val {{ type_name: "tensorflow::TensorList" metadata: "\000" {items} }}"#);
    let module = |text: &str| {
        format!(
            r#"func.func @main() -> tensor<2xi32> {{
  {}
  %any = "tf.Const"() {{value = dense<-1> : tensor<i32>}} : () -> tensor<i32>
  %y = "tf.TensorListStack"(%c, %any) : ({list}, tensor<i32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}}"#,
            proto_constant(text, "tensor<!tf_type.variant>")
                .replace("-> tensor<!tf_type.variant>", &format!("-> {list}"))
        )
    };
    position(&lowered_result(&module(&text)), "[4, 9]");
    assert!(refusal(&module("junk"), "tf/tensor-list:resize").contains("not a readable tensor list"));
}

#[test]
fn items_of_unknown_size_take_that_of_the_first_one_stored() {
    let list = "tensor<!tf_type.variant<tensor<?x1xi32>>>";
    let module = format!(
        r#"func.func @main() -> tensor<?x?x1xi32> {{
  %shape = "tf.Const"() {{value = dense<[-1, 1]> : tensor<2xi32>}} : () -> tensor<2xi32>
  %one = "tf.Const"() {{value = dense<1> : tensor<i32>}} : () -> tensor<i32>
  %two = "tf.Const"() {{value = dense<2> : tensor<i32>}} : () -> tensor<i32>
  %item = "tf.Const"() {{value = dense<[[5], [6]]> : tensor<2x1xi32>}} : () -> tensor<2x1xi32>
  %0 = "tf.TensorListReserve"(%shape, %two) : (tensor<2xi32>, tensor<i32>) -> {list}
  %1 = "tf.TensorListSetItem"(%0, %one, %item) : ({list}, tensor<i32>, tensor<2x1xi32>) -> {list}
  %2 = "tf.TensorListPushBack"(%1, %item) : ({list}, tensor<2x1xi32>) -> {list}
  %y = "tf.TensorListStack"(%2, %shape) : ({list}, tensor<2xi32>) -> tensor<?x?x1xi32>
  return %y : tensor<?x?x1xi32>
}}"#
    );
    position(&lowered_result(&module), "tensor<3x2x1xi32> [0, 0, 5, 6, 5, 6]");
}

#[test]
fn a_variable_that_is_marked_uninitialized_is_not_promoted() {
    let module = r#"func.func @main() -> tensor<i8> {
  %v = "tf.VarHandleOp"() {shared_name = "v", _is_initialized = false} : () -> tensor<!tf_type.resource<tensor<i8>>>
  %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<i8>>>) -> tensor<i8>
  return %x : tensor<i8>
}"#;
    let promoted = |module: &str| applied(module, &["-r", "tf/resources:promote"]);
    assert_eq!(promoted(module), applied(module, &["-r", "none"]));
    position(&promoted(&module.replace("false", "true")), "tf.resource_name");
}

#[test]
fn an_enqueue_goes_before_its_cluster_or_stays() {
    let module = |operand: &str| {
        format!(
            r#"func.func @main(%ids: tensor<i32>) {{
  "tf_device.cluster"() ({{
    %own = "tf.Unknown"() : () -> tensor<i32>
    "tf.EnqueueTPUEmbeddingBatch"({operand}) {{_xla_outside_compilation = "a"}} : (tensor<i32>) -> ()
    tf_device.return
  }}) : () -> ()
  return
}}"#
        )
    };
    let free = applied(&module("%ids"), &["-r", "tf/host-extract"]);
    assert!(position(&free, "tf.Enqueue") < position(&free, "tf_device.cluster"));
    assert!(!applied(&module("%own"), &["-r", "tf/host-extract"]).contains("launch"));
}

#[test]
fn an_embedding_step_is_pipelined_unless_it_writes_a_summary_or_is_marked_wrongly() {
    let module = |extra: &str| {
        format!(
            r#"func.func @main(%go: tensor<i1>) {{
  %0 = "tf.While"(%go) {{body = @step, cond = @more, is_stateless = false}} : (tensor<i1>) -> tensor<i1>
  return
}}
func.func private @more(%go: tensor<i1>) -> tensor<i1> {{ return %go : tensor<i1> }}
func.func private @step(%go: tensor<i1>) -> tensor<i1> {{
  %rows = "tf.Rows"() {{_embedding_pipelining = "forward"}} : () -> tensor<f32>
  "tf.Store"(%rows) {{_embedding_pipelining = "backward"}} : (tensor<f32>) -> ()
  {extra}
  return %go : tensor<i1>
}}"#
        )
    };
    let step = "tf/tpu-embedding:pipeline";
    position(&applied(&module(""), &["-r", step]), "tf.WhileRegion");
    let logging = module(r#""tf.WriteScalarSummary"(%rows) : (tensor<f32>) -> ()"#);
    assert_eq!(applied(&logging, &["-r", step]), applied(&logging, &["-r", "none"]));
    assert!(refusal(&module("").replace("backward", "sideways"), step).contains("unknown mark"));
    assert!(refusal(&module("").replace("forward", "backward"), step).contains("no forward pass"));
}

#[test]
fn a_merged_program_drops_the_lists_of_its_old_types() {
    let module = r#"func.func @main(%v: tensor<!tf_type.resource<tensor<i8>>> {tf.device = "A"}, %key: tensor<!tf_type.string>) {
  %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<i8>>>) -> tensor<i8>
  "tf_device.launch"() ({
    "tf.TPUExecute"(%x, %key) {Targs = [tensor<i8>], Tresults = [], _note} : (tensor<i8>, tensor<!tf_type.string>) -> ()
    tf_device.return
  }) {device = "A"} : () -> ()
  return
}"#;
    let merged = applied(module, &["-r", "tf/resources:execute"]);
    assert!(merged.contains("AndUpdateVariables") && merged.contains("_note"), "{merged}");
    assert!(!merged.contains("Targs") && !merged.contains("Tresults"), "{merged}");
}

#[test]
fn a_token_passes_through_the_control_flow_of_mhlo() {
    let module = r#"func.func @main(%p: tensor<i1>) -> tensor<i1> {
  %0 = mhlo.while(%go = %p) : tensor<i1> cond { mhlo.return %go : tensor<i1> } do {
    %next = "mhlo.if"(%go) ({
      %y = "tf.XlaRecvFromHost"() {key = "k"} : () -> tensor<i1>
      mhlo.return %y : tensor<i1>
    }, { mhlo.return %go : tensor<i1> }) : (tensor<i1>) -> tensor<i1>
    mhlo.return %next : tensor<i1>
  }
  return %0 : tensor<i1>
}"#;
    let chained = applied(module, &["-r", "tf/host-transfer:tokens"]);
    assert!(position(&chained, "create_token") < position(&chained, "stablehlo.while"));
    position(&chained, "(tensor<i1>) -> (tensor<i1>, !stablehlo.token)");
}

#[test]
fn a_global_is_followed_into_other_blocks() {
    let handle = "tensor<!tf_type.resource<tensor<i8>>>";
    let module = |second: &str| {
        format!(
            r#""tf_saved_model.global_tensor"() {{sym_name = "g", type = tensor<i8>}} : () -> ()
func.func @f(%p: i1, %other: {handle}, %g: {handle} {{tf_saved_model.bound_input = @g}}) -> tensor<i8> {{
  cf.cond_br %p, ^join(%g : {handle}), ^join({second} : {handle})
^join(%v: {handle}):
  %x = "tf.ReadVariableOp"(%v) : ({handle}) -> tensor<i8>
  return %x : tensor<i8>
}}"#
        )
    };
    position(&applied(&module("%g"), &["-r", "tf/saved-model:globals"]), "ml_program.global_load");
    assert!(refusal(&module("%other"), "tf/saved-model:globals").contains("another variable on others"));
}

#[test]
fn copies_of_a_function_keep_their_unused_calls() {
    let module = "func.func @main() { call @a() : () -> ()  call @a() : () -> ()  return }
func.func @a() { call @b() : () -> ()  return }
func.func @b() { return }";
    let copied = applied(module, &["-r", "tf/one-use"]);
    assert_eq!((copied.matches("call @").count(), copied.matches("func.func").count()), (4, 5), "{copied}");
}
