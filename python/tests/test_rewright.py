import subprocess
import sys
from pathlib import Path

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


def test_fuzz_passes_a_right_rule_and_refutes_a_wrong_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [verdict] = rewright.fuzz(CANCEL.replace("=>", "if x.is_int() =>"))
    assert (verdict.rule, verdict.verdict) == ("cancel", "ok")
    with pytest.raises(rewright.CheckFailed, match="zero"):
        rewright.fuzz("use stablehlo; rule zero { x * 0 => 0 }")


@pytest.mark.parametrize("rules", [[], "use stablehlo;", "none"])
def test_fuzz_does_not_pass_without_a_rule(rules):
    with pytest.raises(rewright.Error, match="nothing was checked"):
        rewright.fuzz(rules)


def test_the_command_is_installed():
    run = subprocess.run(
        [sys.executable, "-m", "rewright", "apply"], input=MODULE, capture_output=True, text=True, check=True
    )
    assert "return %arg0" in run.stdout


def test_apply_takes_what_jax_gives():
    jax = pytest.importorskip("jax")
    function, x = jax.jit(lambda x: jax.lax.neg(jax.lax.neg(x))), jax.numpy.ones(4)
    for program in (function.lower(x), jax.export.export(function)(x)):
        assert rewright.apply(program, CANCEL).rewrites == {"cancel": 1}


def test_jit_runs_the_rewritten_program_on_pytrees():
    jax = pytest.importorskip("jax")

    def function(tree, scale, *, shift):
        return {"y": jax.lax.sin(tree["x"]) * scale + shift}

    swapped = rewright.jit(function, "use stablehlo; rule swap { sine(x) => cosine(x) }", static_argnums=1)
    assert swapped({"x": jax.numpy.zeros(2)}, 3, shift=1.0)["y"].tolist() == [4.0, 4.0]
    assert swapped({"x": jax.numpy.zeros(2)}, 3, shift=2.0)["y"].tolist() == [5.0, 5.0]
    assert swapped.rewrites == {"swap": 1}


def test_jit_matches_jax_on_a_flax_model():
    jax, nn = pytest.importorskip("jax"), pytest.importorskip("flax.linen")
    model, x = nn.Sequential([nn.Dense(8), nn.relu6, nn.LayerNorm(), nn.Dense(2)]), jax.numpy.arange(12.0).reshape(3, 4)
    params = model.init(jax.random.key(0), x)
    relu6 = "use stablehlo; rule my_relu6 { minimum(maximum(x, lo @ 0), hi @ 6) => clamp(lo, x, hi) }"
    rewritten = rewright.jit(model.apply, with_rules=relu6)
    assert jax.numpy.allclose(rewritten(params, x), jax.jit(model.apply)(params, x), atol=1e-6)
    assert rewritten.rewrites["my_relu6"] == 1


def test_the_example_in_the_manual_holds():
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    example = page.split("```python\n")[1].split("```")[0]
    assert "assert" in example
    subprocess.run([sys.executable, "-c", example], check=True)
