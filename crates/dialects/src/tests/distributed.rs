use crate::testing::{refuse, run};

const INPUT: &str = "%x = stablehlo.constant dense<[1, 2]> : tensor<2xi32>\n";

fn all_reduce(groups: &str) -> String {
    format!(
        r#"{INPUT}%y = "stablehlo.all_reduce"(%x) ({{
        ^bb0(%a: tensor<i64>, %b: tensor<i64>):
            %sum = stablehlo.add %a, %b : tensor<i64>
            stablehlo.return %sum : tensor<i64>
        }}) {{replica_groups = {groups}}} : (tensor<2xi32>) -> tensor<2xi64>
        "#
    )
}

#[test]
fn a_process_on_its_own_gets_back_what_it_sends() {
    for groups in ["dense<> : tensor<0x0xi64>", "dense<[[0, -1]]> : tensor<1x2xi64>"] {
        let outcome = run(&(all_reduce(groups) + "check.expect_eq_const %y, dense<[1, 2]> : tensor<2xi64>"));
        assert!(outcome.opaque().is_empty());
    }
}

#[test]
fn an_exchange_with_others_is_an_effect_with_an_opaque_result() {
    let outcome = run(&all_reduce("dense<[[0, 1]]> : tensor<1x2xi64>"));
    assert_eq!(outcome.effects.len(), 1);
    assert!(outcome.opaque().contains("stablehlo.all_reduce"));
}

#[test]
fn groups_name_each_process_once() {
    refuse(&all_reduce("dense<[[0, 0]]> : tensor<1x2xi64>"), "repeats the id 0");
    refuse(&all_reduce("dense<[[0, 2]]> : tensor<1x2xi64>"), "lacks the id 1");
    refuse(&all_reduce("dense<[0, 1]> : tensor<2xi64>"), "needs a matrix");
    refuse(&all_reduce("dense<0> : tensor<100000x100000xi64>"), "too many ids");
}

#[test]
fn a_gathered_axis_is_a_multiple_of_its_parts() {
    let gather = |size| {
        format!(
            r#"{INPUT}%y = "stablehlo.all_gather"(%x) {{all_gather_dim = 0, replica_groups = dense<> : tensor<0x0xi64>}}
                : (tensor<2xi32>) -> tensor<{size}xi32>"#
        )
    };
    assert!(run(&gather(4)).opaque().contains("stablehlo.all_gather"));
    refuse(&gather(5), "cannot gather parts of size 2");
}

#[test]
fn a_future_gives_the_results_of_its_body() {
    let program = |held| {
        format!(
            r#"{INPUT}%future = "stablehlo.async_start"(%x) ({{
            ^bb0(%a: tensor<2xi32>):
                %last = stablehlo.slice %a [1:2] : (tensor<2xi32>) -> tensor<1xi32>
                stablehlo.return %last : tensor<1xi32>
            }}) : (tensor<2xi32>) -> !stablehlo.future<tensor<1xi32>>
            %y = "stablehlo.async_done"(%future) : (!stablehlo.future<tensor<1xi32>>) -> {held}
            check.expect_eq_const %y, dense<2> : {held}"#
        )
    };
    run(&program("tensor<1xi32>"));
    refuse(&program("tensor<1xi64>"), "needs !stablehlo.future<tensor<1xi64>>");
}

fn manual_computation(shard: &str) -> String {
    format!(
        r#"{INPUT}%placed = sdy.sharding_constraint %x <@mesh, [{{"x"}}]> : tensor<2xi32>
        %y = sdy.manual_computation(%placed) in_shardings=[<@mesh, [{{"x"}}]>] out_shardings=[<@mesh, [{{"x"}}]>]
            manual_axes={{"x"}} (%a: {shard}) {{
            %doubled = stablehlo.add %a, %a : {shard}
            sdy.return %doubled : {shard}
        }} : (tensor<2xi32>) -> tensor<2xi32>
        "#
    )
}

#[test]
fn a_manual_computation_is_exact_only_on_one_device() {
    run(&(manual_computation("tensor<2xi32>") + "check.expect_eq_const %y, dense<[2, 4]> : tensor<2xi32>"));
    assert!(run(&manual_computation("tensor<1xi32>")).opaque().contains("sdy.manual_computation"));
    refuse(&manual_computation("tensor<3xi32>"), "no shard of");
}
