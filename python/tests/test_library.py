import signal
import subprocess
import sys
import time

import pytest
import rewright

MODULE = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.negate %x : tensor<4xf32>
  %1 = stablehlo.negate %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}"""
CANCEL = "use stablehlo; rule cancel { negate(negate(x)) => x }"


def test_apply_takes_rules_as_text_a_path_or_a_name(tmp_path):
    (tmp_path / "my.rw").write_text(CANCEL)
    for rules in (CANCEL, tmp_path / "my.rw", ["none", CANCEL]):
        rewritten = rewright.apply(MODULE, rules=rules)
        assert "negate" not in str(rewritten)
        assert rewritten.rewrites == {"cancel": 1}
    assert rewright.apply(MODULE.encode(), with_rules=CANCEL).rewrites == {"cancel": 1}


def test_loose_rules_wait_for_their_level():
    loose = CANCEL.replace("rule", "#[rounding] rule")
    with pytest.warns(UserWarning, match="`cancel` is skipped"):
        assert not rewright.apply(MODULE, loose).rewrites
    assert rewright.apply(MODULE, loose, numerics="rounding").rewrites == {"cancel": 1}


def test_an_artifact_keeps_its_version_unless_asked():
    old = rewright.apply_portable(MODULE, "none", target_version="1.0.0")
    rewritten = rewright.apply_portable(old, CANCEL)
    assert b"StableHLO_v1.0.0" in rewritten.data and rewritten.rewrites == {"cancel": 1}
    assert b"StableHLO_v1.9.0" in rewright.apply_portable(old, target_version="1.9.0").data
    with pytest.raises(ValueError, match="not a StableHLO version"):
        rewright.apply_portable(old, target_version="new")


def test_resources_are_inlined_when_asked():
    module = """func.func @main() -> tensor<2xi8> {
      %0 = stablehlo.constant dense_resource<w> : tensor<2xi8>
      return %0 : tensor<2xi8>
    }
    {-# dialect_resources: { builtin: { w: "0x010000000102" } } #-}"""
    assert "dense_resource<w>" in rewright.apply(module).text
    assert "dense<[1, 2]>" in rewright.apply(module, inline_resources=True).text


def test_errors_carry_the_report():
    with pytest.raises(rewright.Error, match="did you mean `negate`"):
        rewright.apply(MODULE, CANCEL.replace("negate(x)", "negat(x)"))
    with pytest.raises(rewright.CheckFailed, match="never stop"):
        rewright.apply(MODULE, "use stablehlo; rule again { negate(x) => negate(x) }")
    with pytest.raises(TypeError, match="numerix"):
        rewright.apply(MODULE, numerix="rounding")


def test_fuzz_passes_a_right_rule_and_refutes_a_wrong_one():
    [verdict] = rewright.fuzz(CANCEL.replace("=>", "if x.is_int() =>"))
    assert (verdict.rule, verdict.verdict) == ("cancel", "ok")
    with pytest.raises(rewright.CheckFailed, match="zero") as raised:
        rewright.fuzz("use stablehlo; rule zero { x * 0 => 0 }")
    assert [one.verdict for one in raised.value.verdicts] == ["counterexample"]


def test_fuzz_runs_rules_together():
    with pytest.raises(rewright.CheckFailed, match="never stop"):
        rewright.fuzz("use stablehlo; rule swap { x + y if x.is_int() => y + x }", cases=20)


@pytest.mark.parametrize("rules", [[], "use stablehlo;", "none"])
def test_fuzz_does_not_pass_without_a_rule(rules):
    with pytest.raises(rewright.Error, match="nothing was checked"):
        rewright.fuzz(rules)


def test_the_command_is_installed():
    run = subprocess.run(
        [sys.executable, "-m", "rewright", "apply"], input=MODULE, capture_output=True, text=True, check=True
    )
    assert "return %arg0" in run.stdout


def test_compiled_rules_serve_again_and_take_further_options():
    rules = rewright.Rules(CANCEL)
    assert rules.apply(MODULE).rewrites == rewright.apply(MODULE, rules).rewrites == {"cancel": 1}
    assert not rewright.apply(MODULE, rules, skip=["cancel"]).rewrites


def test_prove_gives_verdicts_and_holds_to_a_required_one():
    [proof] = rewright.prove("use stablehlo; rule twice { not(not(x)) => x }", require="proved", cases=20)
    assert (proof.rule, proof.verdict, proof.arms[0][0]) == ("twice", "proved", "proved")
    moves = "use stablehlo; rule still { transpose(x){permutation: p} if p.is_sorted() => x }"
    with pytest.raises(rewright.CheckFailed, match="`still` is bounded"):
        rewright.prove(moves, require="proved", cases=20)


def test_find_and_explain_give_data():
    [match] = rewright.find(MODULE, CANCEL)
    assert (match.rule, match.arm, match.line, list(match.bindings)) == ("cancel", 1, 3, ["x"])
    [fired] = rewright.explain(MODULE, CANCEL)
    [missed] = rewright.explain(MODULE, CANCEL.replace("=>", "if x.is_int() =>"))
    assert (fired.rewrites, missed.rewrites) == (1, 0)
    assert "x.is_int()" in str(missed)


def test_rules_import_from_linked_modules(tmp_path):
    (tmp_path / "kernels.mlir").write_text(MODULE.replace("@main", "@kernel").replace("negate", "sine"))
    rule = 'use stablehlo; rule link { negate(negate(x)) => import(linked()[0], ["kernel"])[0](x) }'
    assert "stablehlo.sine" in rewright.apply(MODULE, rule, link=tmp_path / "kernels.mlir").text


def test_a_notebook_gets_pictures_and_no_markup_of_the_users():
    rewritten = rewright.apply(MODULE, CANCEL.replace("rule", "\n/// <script>\nrule"))
    assert "<svg" in rewritten.report() and "&lt;script&gt;" in rewritten.report()
    assert rewritten._repr_html_().count("<") == 2


def test_an_interrupt_ends_a_long_call_and_its_work():
    def interrupt(*_):
        raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    with pytest.raises(KeyboardInterrupt):
        rewright.fuzz("use stablehlo; rule twice { not(not(x)) => x }", cases=10**12)
    signal.signal(signal.SIGALRM, earlier)

    def is_idle():
        started = time.process_time()
        time.sleep(0.2)
        return time.process_time() - started < 0.01

    assert any(is_idle() for _ in range(100))
