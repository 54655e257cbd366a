import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import rewright


def normal(*shape):
    return jax.random.normal(jax.random.key(len(shape)), shape)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def attention_with_heads_first(q, k, v):
    return jax.nn.softmax(q @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5) @ v


def my_attention(q, k, v):
    scores = jnp.einsum("bthd,bshd->bhts", q, k) / q.shape[-1] ** 0.5
    weights = jnp.exp(scores - scores.max(-1, keepdims=True))
    return jnp.einsum("bhts,bshd->bthd", weights, v) / weights.sum(-1).swapaxes(1, 2)[..., None]


def layer_norm(x, scale, bias):
    return (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-6) * scale + bias


def my_layer_norm(rows, scale, bias):
    centered = rows - rows.mean(1)[:, None]
    return centered / jnp.sqrt((centered * centered).mean(1) + 1e-6)[:, None] * scale + bias


def swaps_in(model, rule, **options):
    for batch, length in (2, 5), (1, 12):
        x = normal(batch, length, 12)
        params = jax.tree.map(lambda p: p + normal(*p.shape) / 4, model.init(jax.random.key(0), x))
        f = rewright.jit(model.apply, with_rules=rule, **options)
        close(f(params, x), model.apply(params, x))
        yield sum(count for name, count in f.rewrites.items() if name.startswith("replace_"))


def test_attention_is_swapped_in_a_flax_model():
    rule = rewright.replace(jax.nn.dot_product_attention, my_attention, *[normal(2, 8, 4, 16)] * 3)
    assert rewright.fuzz(rule, cases=20)[0].verdict == "ok"
    assert list(swaps_in(nn.MultiHeadDotProductAttention(3), rule)) == [1, 1]
    assert list(swaps_in(nn.MultiHeadDotProductAttention(3), str(rule), numerics="rounding")) == [1, 1]


def test_a_pattern_may_have_another_layout_than_the_model():
    def heads_first(q, k, v):
        return my_attention(*(one.swapaxes(1, 2) for one in (q, k, v))).swapaxes(1, 2)

    rule = rewright.replace(attention_with_heads_first, heads_first, *[normal(1, 4, 4, 4)] * 3)
    assert list(swaps_in(nn.MultiHeadDotProductAttention(3), rule)) == [1, 1]


def test_layer_norm_is_swapped_at_another_rank():
    rule = rewright.replace(layer_norm, my_layer_norm, normal(4, 16), normal(16), normal(16))
    assert rewright.fuzz(rule, cases=20)[0].verdict == "ok"
    assert list(swaps_in(nn.Sequential([nn.LayerNorm(), nn.Dense(8), nn.LayerNorm()]), rule)) == [2, 2]
    assert list(swaps_in(nn.LayerNorm(epsilon=0.1), rule)) == [0, 0]


def test_a_wrong_replacement_is_refuted():
    def unbiased(x, scale, bias):
        return (x - x.mean(1)[:, None]) / jnp.sqrt(x.var(1, ddof=1) + 1e-6)[:, None] * scale + bias

    with pytest.raises(rewright.CheckFailed, match="replace_layer_norm"):
        rewright.fuzz(rewright.replace(layer_norm, unbiased, normal(4, 16), normal(16), normal(16)))


def spread(x, w):
    return jnp.where(x > 0, x, jnp.cos(x)).T.T @ w / x.shape[0]


@pytest.mark.parametrize("shape", [(4, 3), (7, 5), (8, 2), (1, 6)])
def test_plain_ops_match_at_other_sizes_before_and_after_optimize(shape, doubled):
    x, w = normal(*shape), normal(shape[1], 9)
    program = jax.export.export(jax.jit(lambda x, w: jnp.sin(spread(x + 1, w))))(x, w)
    for one in program, rewright.apply(program):
        for rule in doubled, str(doubled):
            close(rewright.apply(one, rule, numerics="rounding").call(x, w), jnp.sin(2 * spread(x + 1, w)))


@pytest.fixture(scope="module")
def doubled():
    return rewright.replace(spread, lambda x, w: 2 * spread(x, w), normal(4, 3), normal(3, 3))


def test_a_number_that_follows_a_size_must_be_that_size(doubled):
    def other(x, w):
        return jnp.where(x > 0, x, jnp.cos(x)) @ w / 4

    assert doubled.name not in rewright.apply(jax.jit(other).lower(normal(7, 5), normal(5, 9)), doubled).rewrites


def test_the_replacement_is_traced_for_each_match():
    def by_size(x):
        assert len(x) % 2 == 0
        return jnp.sin(x) if len(x) > 1000 else jnp.cos(x)

    f = rewright.jit(lambda x: jnp.tanh(x), with_rules=rewright.replace(jnp.tanh, by_size, normal(4)))
    for size, expected in (6, jnp.cos), (2000, jnp.sin), (5, jnp.tanh):
        close(f(normal(size)), expected(normal(size)))


def test_a_kernel_of_ones_own_comes_with_its_sizes():
    def kernel(x):
        return jax.ffi.ffi_call("my_tanh", jax.ShapeDtypeStruct(x.shape, x.dtype))(x, count=np.int64(x.size))

    rule = rewright.replace(jnp.tanh, kernel, normal(4, 3))
    for one in rule, str(rule):
        text = rewright.jit(jnp.tanh, with_rules=one, numerics="rounding").lower(normal(4, 3)).as_text()
        assert "@my_tanh" in text and "count = 12" in text
    assert "count = 35" in rewright.jit(jnp.tanh, with_rules=rule).lower(normal(5, 7)).as_text()


def test_an_exact_claim_is_held_to_bits_and_a_named_level_is_kept():
    def third(x):
        return x / 3

    with pytest.raises(rewright.CheckFailed):
        rewright.fuzz(rewright.replace(third, lambda x: x * (1 / 3), normal(4), numerics="exact"))
    with pytest.warns(UserWarning, match="is skipped"):
        rewright.Rules(rewright.replace(third, lambda x: x * (1 / 3), normal(4)), numerics="exact")


def test_several_results_and_trees_of_arguments():
    def both(p):
        return {"sum": p["a"] + p["b"], "product": p["a"] * p["b"]}

    def crossed(p):
        return {"sum": p["a"] - p["b"], "product": p["a"] / p["b"]}

    rule, tree = rewright.replace(both, crossed, {"a": normal(2), "b": normal(2)}), {"a": normal(5), "b": normal(5) + 9}
    jax.tree.map(close, rewright.jit(both, with_rules=rule)(tree), crossed(tree))


def test_what_cannot_be_a_rule_is_refused():
    with pytest.raises(rewright.Error, match=r"gives \['float32\[4\]'\], and the replacement"):
        rewright.replace(jnp.tanh, jnp.sum, normal(4))
    with pytest.raises(rewright.Error, match="no rule can match"):
        rewright.replace(lambda x, y: jnp.tanh(x), lambda x, y: y, normal(4), normal(4))


def test_a_rule_on_a_layer_fires_and_other_layers_keep_their_bits():
    def model(x):
        return jax.nn.softmax(jax.nn.gelu(x, approximate=False))

    mine = "use nn; #[rounding] rule mine { nn.gelu(x){approximate: false} => nn.gelu(x){approximate: true} }"
    f, x = rewright.jit(model, with_rules=mine, numerics="rounding"), normal(3, 4)
    close(f(x), jax.nn.softmax(jax.nn.gelu(x, approximate=True)))
    assert f.rewrites["mine"] == 1 and "nn." not in f.lower(x).as_text()
    assert [match.rule for match in rewright.find(jax.jit(model).lower(x), mine, numerics="rounding")] == ["mine"]


def test_an_exact_rule_knows_a_constant_that_follows_a_size():
    rule = rewright.replace(lambda x: x / len(x), lambda x: -(-x / len(x)) + 0 * x, normal(6), numerics="exact")
    assert rewright.apply(jax.jit(lambda x: x / 7).lower(normal(7)), rule).rewrites[rule.name] == 1
    assert not rewright.apply(jax.jit(lambda x: x / 6).lower(normal(7)), rule).rewrites
