//! Operators: checked arithmetic, bits, ranges, and joining that burns fuel.

use super::context::Host;
use crate::script::fuel::cost;
use crate::script::stop::{Result, Stop, fault, fault_with};
use crate::script::value::{ABSENT_HELP, Text, Value, finite};
use crate::wording::words;

words! {
    pub(crate) enum Operator {
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
        Remainder = "%",
        Power = "**",
        And = "&",
        Or = "|",
        Xor = "^",
        ShiftLeft = "<<",
        ShiftRight = ">>",
        Range = "..",
        ClosedRange = "..=",
    }
}

impl<'a> Host<'a> {
    #[inline]
    pub(crate) fn operate(
        &self,
        operator: Operator,
        a: &Value<'a>,
        b: &Value<'a>,
    ) -> Result<Value<'a>> {
        match (operator, a, b) {
            (_, &Value::Int(a), &Value::Int(b)) => operator.on_ints(a, b),
            (Operator::Add, ..) => self.add(a, b),
            _ => operator.apply(a, b),
        }
    }

    fn add(&self, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>> {
        match (a, b) {
            _ if a.is_list() && b.is_list() => {
                let (mut items, more) = (self.items(a)?, self.items(b)?);
                let shared = [a, b].into_iter().filter(|it| matches!(it, Value::List(_)));
                self.charge(cost::copied(shared.flat_map(|it| self.len(it)).sum()))?;
                items.to_mut().extend(more.iter().cloned());
                Ok(Value::List(items))
            }
            _ if a.is_map() && b.is_map() => {
                let (mut entries, more) = (self.entries(a)?, self.entries(b)?);
                let own = entries.to_mut();
                more.iter().for_each(|(key, value)| own.insert(key.clone(), value.clone()));
                Ok(Value::Map(entries))
            }
            (Value::Text(_), _) | (_, Value::Text(_)) if !a.is_list() => {
                let (a, b) = (self.display(a)?, self.display(b)?);
                self.charge(cost::bytes(a.len() + b.len()))?;
                Ok(Text::concat(&a, &b).into())
            }
            _ => Operator::Add.apply(a, b),
        }
    }

    /// `target += value`, and its kin.
    pub(crate) fn operate_on(
        &mut self,
        operator: Operator,
        target: &mut Value<'a>,
        value: Value<'a>,
    ) -> Result<()> {
        match (operator, &mut *target) {
            (Operator::Add, Value::Map(_) | Value::LiveMap(_)) => self.mixin(target, &value),
            (Operator::Add, Value::List(_) | Value::LiveList(_)) if value.is_list() => {
                self.append(target, &value)
            }
            (Operator::Add, Value::List(_) | Value::LiveList(_)) => self.push(target, value),
            (Operator::Add, Value::Text(text)) if !text.is_char() => {
                let more = self.display(&value)?;
                let copied = if text.is_shared() { text.len() } else { 0 };
                self.charge(cost::bytes(more.len()) + cost::shared_bytes(copied))?;
                text.push_str(&more);
                Ok(())
            }
            _ => operator.apply(target, &value).map(|result| *target = result),
        }
    }
}

impl Operator {
    /// The operator on anything but collections and strings.
    pub(crate) fn apply<'a>(self, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>> {
        match (self, a, b) {
            (_, &Value::Int(a), &Value::Int(b)) => self.on_ints(a, b),
            (Self::And, Value::Bool(a), Value::Bool(b)) => Ok((a & b).into()),
            (Self::Or, Value::Bool(a), Value::Bool(b)) => Ok((a | b).into()),
            (Self::Xor, Value::Bool(a), Value::Bool(b)) => Ok((a ^ b).into()),
            (Self::Range | Self::ClosedRange, &Value::Int(from), Value::Unit) => {
                self.on_ints(from, i64::MAX)
            }
            (Self::Range | Self::ClosedRange, Value::Unit, &Value::Int(to)) => self.on_ints(0, to),
            (_, Value::Int(_) | Value::Float(_), Value::Int(_) | Value::Float(_)) => {
                let (x, y) = (a.number()?, b.number()?);
                let result = match self {
                    Self::Divide | Self::Remainder if y == 0.0 => return Err(by_zero()),
                    Self::Add => x + y,
                    Self::Subtract => x - y,
                    Self::Multiply => x * y,
                    Self::Divide => x / y,
                    Self::Remainder => libm::fmod(x, y),
                    // The system's `pow` differs between machines in the last digit.
                    Self::Power => libm::pow(x, y),
                    _ => return Err(self.mismatch(a, b)),
                };
                finite(result).map(Into::into)
            }
            _ => Err(self.mismatch(a, b)),
        }
    }

    #[inline]
    fn on_ints<'a>(self, a: i64, b: i64) -> Result<Value<'a>> {
        let result = match self {
            Self::Divide | Self::Remainder if b == 0 => return Err(by_zero()),
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::Power => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::ShiftLeft => Some(shift_left(a, b)),
            Self::ShiftRight => Some(shift_left(a, b.saturating_neg())),
            Self::Range => return Ok(Value::Range(a, b)),
            Self::ClosedRange => return Ok(Value::ClosedRange(a, b)),
        };
        result.map(Value::Int).ok_or_else(|| {
            fault_with(
                "the result does not fit a 64-bit integer",
                "give the argument that it comes from a `maximum`",
            )
        })
    }

    #[cold]
    fn mismatch(self, a: &Value<'_>, b: &Value<'_>) -> Box<Stop> {
        let message = format!("`{self}` does not take {} and {}", a.kind(), b.kind());
        if a.is_unit() || b.is_unit() { fault_with(message, ABSENT_HELP) } else { fault(message) }
    }
}

/// A negative count shifts to the right.
fn shift_left(int: i64, by: i64) -> i64 {
    let places = by.unsigned_abs().min(i64::BITS.into()) as u32;
    if by < 0 { int.unbounded_shr(places) } else { int.unbounded_shl(places) }
}

fn by_zero() -> Box<Stop> {
    fault("division by zero")
}
