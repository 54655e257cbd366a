import functools

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import rewright
from jax.sharding import AxisType, NamedSharding, PartitionSpec

# It changes results, which shows where it applied.
MARK = "use stablehlo; rule mark { tanh(x) => sine(x) }"
X = jnp.arange(8.0).reshape(4, 2) / 4
marked = functools.partial(rewright.jit, rules=MARK)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6)


def test_jit_runs_the_rewritten_program_on_pytrees():
    def function(tree, scale, *, shift):
        return {"y": jax.lax.sin(tree["x"]) * scale + shift}

    swapped = rewright.jit(function, "use stablehlo; rule swap { sine(x) => cosine(x) }", static_argnums=1)
    assert swapped({"x": jax.numpy.zeros(2)}, 3, shift=1.0)["y"].tolist() == [4.0, 4.0]
    assert swapped({"x": jax.numpy.zeros(2)}, 3, shift=2.0)["y"].tolist() == [5.0, 5.0]
    assert swapped.rewrites == {"swap": 1}


def test_jit_matches_jax_on_a_flax_model():
    model, x = nn.Sequential([nn.Dense(8), nn.relu6, nn.LayerNorm(), nn.Dense(2)]), jax.numpy.arange(12.0).reshape(3, 4)
    params = model.init(jax.random.key(0), x)
    relu6 = "use stablehlo; rule my_relu6 { minimum(maximum(x, lo @ 0), hi @ 6) => clamp(lo, x, hi) }"
    rewritten = rewright.jit(model.apply, with_rules=relu6)
    assert jax.numpy.allclose(rewritten(params, x), jax.jit(model.apply)(params, x), atol=1e-6)
    assert rewritten.rewrites["my_relu6"] == 1


@pytest.mark.parametrize(
    "transformed",
    [
        jax.vmap,
        jax.jit,
        jax.checkpoint,
        lambda f: lambda x: jax.jvp(f, (x,), (x,))[0],
        lambda f: lambda x: jax.vjp(f, x)[0],
        lambda f: lambda x: jax.lax.map(f, x),
        lambda f: jax.export.export(f)(X).call,
        lambda f: rewright.jit(f),
    ],
)
def test_rules_apply_under_a_transformation(transformed):
    close(transformed(marked(lambda x: jnp.tanh(x)))(X), jnp.sin(X))


def test_rules_apply_to_derivatives():
    f = rewright.jit(jnp.sin, "use stablehlo; rule mark { cosine(x) => exponential(x) }")
    close(jax.grad(f)(0.5), jnp.exp(0.5))
    close(jax.grad(jax.grad(jax.grad(f)))(0.5), -jnp.exp(0.5))


def test_rules_apply_to_nothing_else():
    shared = jax.jit(lambda x: jnp.tanh(x))
    close(jax.jit(lambda x: shared(x) + marked(shared)(x) + shared(x))(X), 2 * jnp.tanh(X) + jnp.sin(X))
    with jax.disable_jit():
        close(marked(shared)(X), jnp.tanh(X))


def test_a_function_that_is_called_twice_is_rewritten_once():
    f = marked(lambda x: jnp.tanh(x))
    assert "stablehlo.tanh" not in jax.jit(lambda x: f(f(x))).lower(X).as_text()
    assert f.rewrites == {"mark": 1}


def test_functions_may_be_called_main():
    @jax.jit
    def main(x):
        return jnp.tanh(x)

    close(marked(lambda x: main(x) + 1)(X), jnp.sin(X) + 1)
    close(marked(main)(X), jnp.sin(X))


def test_a_decorator_takes_options_of_both_kinds():
    @rewright.jit(rules=MARK, numerics="rounding", static_argnames="times", donate_argnames="x")
    def f(x, times=1):
        return jnp.tanh(x) * times

    x = X + 0
    close(f(x, 3), jnp.sin(X) * 3)
    assert x.is_deleted() and f.__name__ == "f"


def test_callbacks_keep_their_order_and_refs_their_writes():
    seen, total = [], jax.new_ref(jnp.zeros(()))

    @marked
    def f(x):
        jax.debug.callback(lambda y: seen.append(float(y)), jnp.tanh(x), ordered=True)
        total[...] += jnp.tanh(x)
        jax.debug.callback(lambda y: seen.append(float(y)), x, ordered=True)

    f(0.5)
    jax.effects_barrier()
    close([*seen, total[...]], [np.sin(0.5), 0.5, np.sin(0.5)])


def test_a_closure_may_hold_a_tracer():
    close(jax.grad(lambda w: marked(lambda x: (jnp.tanh(x) * w).sum())(X))(2.0), jnp.sin(X).sum())


@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
def test_shardings_stay(kind):
    mesh = jax.make_mesh((4,), ("d",), axis_types=(kind,))
    rows = PartitionSpec("d")
    with jax.set_mesh(mesh):
        x = jax.device_put(X, NamedSharding(mesh, rows))
        y = marked(lambda x: jnp.tanh(x))(x)
        summed = marked(lambda x: jax.lax.psum(jnp.tanh(x), "d"))
        total = jax.shard_map(summed, mesh=mesh, in_specs=rows, out_specs=PartitionSpec())(x)
    assert y.sharding.is_equivalent_to(x.sharding, 2)
    close(y, jnp.sin(X))
    close(total[0], jnp.sin(X).sum(0))


def test_a_call_is_jaxs_own_and_a_training_step_compiles_once():
    model = nn.Sequential([nn.Dense(8), nn.tanh, nn.Dense(1)])

    @marked
    def step(params):
        gradients = jax.grad(lambda p: (model.apply(p, X) ** 2).mean())(params)
        return jax.tree.map(lambda p, g: p - 0.1 * g, params, gradients)

    params = model.init(jax.random.key(0), X)
    for _ in range(3):
        params = step(params)
    assert type(step) is type(jax.jit(abs))
    assert step.rewrites == {"mark": 1} and step._cache_size() == 1


def test_the_target_follows_the_platform():
    def depthwise(x, w):
        return jax.lax.conv_general_dilated(x, w, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC"), 32)

    def fired(platform):
        f = rewright.jit(depthwise, driver="egraph", numerics="rounding")
        f.trace(jnp.ones((1, 32, 32, 32)), jnp.ones((3, 3, 1, 32))).lower(lowering_platforms=(platform,))
        return f.rewrites

    assert "depthwise_as_slices" in fired("cpu") and "depthwise_as_slices" not in fired("tpu")


def test_an_unknown_version_of_jax_is_refused(monkeypatch):
    monkeypatch.setattr(jax, "__version_info__", (0, 9, 0))
    with pytest.raises(rewright.Error, match="works with JAX 0.10.2 to"):
        rewright.jit(abs)


def test_apply_takes_what_jax_gives():
    function = jax.jit(lambda x: jnp.tanh(x))
    assert rewright.apply(function.lower(X), MARK).rewrites == {"mark": 1}
    exported = rewright.apply(jax.export.export(function)(X), MARK)
    assert isinstance(exported, jax.export.Exported)
    assert exported.rewrites == {"mark": 1} and "stablehlo.sine" in exported.text
    close(exported.call(X), jnp.sin(X))


def test_tune_keeps_what_its_clock_favours(monkeypatch):
    def tuned(seconds):
        def timer(_, function, *__):
            return lambda: seconds if function.rewrites else 1.0

        monkeypatch.setattr(rewright._tune, "timer", timer)
        return rewright.tune(lambda x: jnp.tanh(x), X, rules=MARK, driver="greedy")

    faster, alike = tuned(0.5), tuned(0.99)
    assert (faster.chosen, faster.times, alike.chosen) == ("greedy", {"original": 1.0, "greedy": 0.5}, "original")
    assert "x2.00  chosen" in repr(faster) and faster.rewrites == {"mark": 1}
    close(faster(X), jnp.sin(X))
    close(alike(X), jnp.tanh(X))


def test_tune_leaves_donated_examples_whole():
    x = X + 0
    tuned = rewright.tune(lambda x: x.T.T * 2, x, donate_argnums=0, seconds=0)
    assert not x.is_deleted()
    close(tuned(x), X * 2)
