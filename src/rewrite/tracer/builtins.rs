//! What each built-in may do under a tracer. Any that is not named here loses the trail.

use ir::tensor::{Binary, Direction, Function, Scalar, Term, Unary};
use ir::{Elem, FloatKind, Sign};
use symbolic::Terms;

use super::arithmetic::{is_finite, is_nan};
use super::{Kind, Traced, Tracer};
use crate::lang::builtins::{Building, BuiltinId, Lists, Numbers, Ops, Types};
use crate::rewrite::{Coerce, Eval, Evaluator, Stop, Val};

fn ignores_shape(builtin: Types) -> bool {
    matches!(builtin, Types::Type | Types::Types | Types::Elem | Types::WithElem | Types::Bits | Types::Holds)
        || matches!(builtin, Types::Min | Types::Max | Types::IsFloat | Types::IsInt | Types::IsBool)
        || matches!(builtin, Types::IsComplex | Types::IsUnsigned | Types::IsQuantized)
}

impl Evaluator<'_> {
    /// Nothing if the built-in can run as it always does.
    #[cold]
    pub(in crate::rewrite) fn traced_builtin(&mut self, builtin: BuiltinId, arguments: &[Val]) -> Option<Eval> {
        let tracer = self.state.tracer()?;
        Some(match (builtin, arguments) {
            (BuiltinId::Numbers(Numbers::Min), _) => return tracer.extreme(Binary::Minimum, arguments).map(Ok),
            (BuiltinId::Numbers(Numbers::Max), _) => return tracer.extreme(Binary::Maximum, arguments).map(Ok),
            (BuiltinId::Lists(Lists::Min), [Val::List(items)]) => {
                return tracer.extreme(Binary::Minimum, items).map(Ok);
            }
            (BuiltinId::Lists(Lists::Max), [Val::List(items)]) => {
                return tracer.extreme(Binary::Maximum, items).map(Ok);
            }
            (BuiltinId::Numbers(Numbers::Clamp), _) => return None,
            (BuiltinId::Numbers(builtin), &[Val::Traced(number), ..]) => self.traced_number(builtin, number, arguments),
            (BuiltinId::Lists(builtin), _) if !matches!(builtin, Lists::Sorted | Lists::Ranks) => return None,
            (BuiltinId::Numbers(_) | BuiltinId::Building(Building::Full), _) => return None,
            (BuiltinId::Types(builtin), _) if ignores_shape(builtin) => return None,
            (BuiltinId::Types(Types::IsTensor | Types::IsRanked | Types::IsStatic), _) => Ok(tracer.guess().into()),
            (BuiltinId::Ops(Ops::IsConstant | Ops::Folds | Ops::HasAttrs | Ops::IsUnused), _) => {
                Ok(tracer.guess().into())
            }
            (BuiltinId::Building(Building::Constant), [number, ty]) if number.is_number() => {
                self.ty(ty).and_then(|ty| self.build_splat(ty, number)).map(Val::from)
            }
            // The folder computes what the op would.
            (BuiltinId::Building(Building::Folded), [value]) => self.value(value).map(Val::from),
            (BuiltinId::Types(Types::HasType), [a, b]) => {
                self.ty(a).and_then(|a| Ok((a == self.ty(b)? && tracer.guess()).into()))
            }
            (BuiltinId::Types(_), _) => Err(tracer.lose("it reads a shape")),
            _ => Err(tracer.lose("it looks at more of the program than its pattern")),
        })
    }

    fn traced_number(&self, builtin: Numbers, number: Traced, arguments: &[Val]) -> Eval {
        let (tracer, Traced { kind, term }) = (self.state.tracer().expect("only it makes terms"), number);
        Ok(match builtin {
            Numbers::Abs => tracer.unary(Unary::Abs, number)?,
            Numbers::Sqrt => {
                Kind::Float.of(tracer.float(&arguments[0]).map(|x| tracer.with(|it| it.unary(Unary::Sqrt, x)))?)
            }
            Numbers::Int => Kind::Int.of(tracer.number_as(&arguments[0], Elem::I64)?),
            Numbers::Float => Kind::Float.of(tracer.float(&arguments[0])?),
            Numbers::To => {
                let to = self.elem(&arguments[1])?;
                let Kind::Scalar(_) = kind else {
                    return Ok(Kind::Scalar(to).of(tracer.number_as(&arguments[0], to)?));
                };
                tracer.require_defined(&[term], |it| it[0].overflows(to))?;
                // Backends differ on what leaves a format without infinities.
                if to.float_kind().is_some_and(|kind| !kind.has_infinity()) && !tracer.guess() {
                    return Err(Stop::Undefined("a number does not fit the element type"));
                }
                Kind::Scalar(to).of(tracer.with(|terms| terms.convert(term, to)))
            }
            Numbers::IsFinite => tracer.decide(|terms| is_finite(terms, term)).into(),
            Numbers::IsNan => {
                let parts = tracer.with(|terms| terms.parts(term)).unwrap_or([term; 2]);
                parts.into_iter().any(|part| tracer.decide(|terms| is_nan(terms, part))).into()
            }
            Numbers::IsPowerOfTwo => tracer.is_power_of_two(number, &arguments[0])?.into(),
            Numbers::IsDynamic => false.into(),
            _ => return Err(tracer.lose("it divides constants, rounding up")),
        })
    }
}

impl Tracer {
    /// The least or the greatest of plain integers needs no fork.
    fn extreme(&self, op: Binary, numbers: &[Val]) -> Option<Val> {
        numbers.iter().any(|number| matches!(number, Val::Traced(_))).then_some(())?;
        let plain = |number| self.lift(number).filter(|it| it.kind == Kind::Int).map(|it| it.term);
        let numbers: Vec<Term> = numbers.iter().map(plain).collect::<Option<_>>()?;
        self.with(|terms| numbers.into_iter().reduce(|a, b| terms.binary(op, a, b))).map(|term| Kind::Int.of(term))
    }

    fn is_power_of_two(&self, Traced { kind, term }: Traced, number: &Val) -> Eval<bool> {
        let elem = kind.elem();
        let Some(kind) = elem.float_kind() else {
            // A fork for each power spares the solver a division by what is not known.
            let powers = (0..64).map(|exponent| 1i128 << exponent).filter(|power| elem.int_range().contains(power));
            let is_power = |terms: &mut Terms, power: i128| {
                let power = terms.constant(elem, Scalar::Int(power as i64));
                terms.same(term, power)
            };
            let cases: Vec<Term> = self.with(|terms| powers.map(|power| is_power(terms, power)).collect());
            let holds = self.decide(|terms| terms.any(cases.iter().copied()));
            if holds && self.with(|terms| terms.as_constant(term)).is_none() {
                self.path.borrow_mut().push(cases[self.forks.borrow_mut().choose(cases.len())]);
            }
            return Ok(holds);
        };
        self.float(number)?;
        Ok(self.decide(|terms| is_float_power(terms, term, if kind == FloatKind::F64 { kind } else { FloatKind::F32 })))
    }
}

/// A positive finite number with no fraction or, if it is subnormal, one bit of it.
fn is_float_power(terms: &mut Terms, number: Term, kind: FloatKind) -> Term {
    let (x, word) = (terms.convert(number, Elem::Float(kind)), Elem::Int(Sign::Unsigned, kind.bits() as u8));
    let bits = terms.apply(Function::Bitcast(word), &[x]);
    let [one, fraction] = [1, (1 << kind.mantissa_bits()) - 1].map(|it| terms.constant(word, Scalar::Int(it)));
    let below = terms.binary(Binary::Subtract, bits, one);
    let cleared = [fraction, below].map(|mask| {
        let masked = terms.binary(Binary::And, bits, mask);
        terms.compare_with(Direction::EQ, masked, Scalar::Int(0))
    });
    let all =
        [terms.compare_with(Direction::GT, x, Scalar::Int(0)), terms.unary(Unary::IsFinite, x), terms.any(cleared)];
    terms.all(all)
}
