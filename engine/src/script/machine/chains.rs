//! Chains such as `a.b[c].d(e)`: reading them, and changing what they lead to.
//!
//! As in Rhai, every index and argument of a chain is evaluated before its first step is taken.

use super::code::{Access, Assignment, Chain, Field, Path, Root, Step, Variable};
use super::frames::{Callee, Flow, Local, Machine, frozen};
use crate::script::fuel::cost;
use crate::script::host::{Host, missing_entry, out_of_range, part, resolve_index, set_part};
use crate::script::stop::{At, Locate, Result};
use crate::script::value::{Text, Value};
use crate::store::Slot;

/// What is done at the end of a chain that may change something.
struct Ending<'a> {
    assigned: Option<(&'a Assignment, Value<'a>)>,
    /// Whether a string or a number of the state, once changed, is stored again.
    writes_back: bool,
    /// Where the chain starts.
    at: At,
}

/// The way from a value to one inside it.
#[derive(Clone, Copy)]
enum Way<'k, 'a> {
    Field(&'a Field),
    /// The key, its place, and that of its bracket.
    Index(&'k Value<'a>, At, At),
}

/// The rest of a chain.
#[derive(Clone, Copy)]
struct Rest<'a> {
    fields: &'a [Field],
    steps: &'a [Step],
    /// Where the first step's operands are.
    operand: usize,
}

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn path(&mut self, Path { root, fields }: &'a Path) -> Flow<Value<'a>> {
        let value = self.locals[self.base + root.slot].lend(*root)?;
        Ok(follow(&mut self.host, &value, fields)?)
    }

    #[inline(never)]
    pub(super) fn chain(&mut self, chain: &'a Chain) -> Flow<Value<'a>> {
        let first = self.operands.len();
        let value = self.push_operands(&chain.steps).and_then(|()| {
            if chain.changes || self.uses_this {
                self.change(chain, first, None)
            } else {
                self.look(chain, first)
            }
        });
        self.operands.truncate(first);
        value
    }

    #[inline(never)]
    pub(super) fn assign(&mut self, assignment: &'a Assignment) -> Flow<Value<'a>> {
        let Assignment { target, value: source, .. } = assignment;
        let value = self.eval(&source.expr)?;
        self.host.meter.burn(1);
        if let (Root::Place(Path { root, fields }), []) = (&target.root, &*target.steps)
            && let (Local::Own(variable), []) = (&mut self.locals[self.base + root.slot], &**fields)
        {
            store(&mut self.host, assignment, variable, value)?;
            return Ok(Value::Unit);
        }
        if let Value::List(_) | Value::Map(_) = value {
            let values = value.weight().within(0).at(source.at)?;
            let copied = if assignment.is_copy { values } else { 0 };
            self.host.charge(cost::items(copied)).at(source.at)?;
        }
        let first = self.operands.len();
        let done = (self.push_operands(&target.steps))
            .and_then(|()| self.change(target, first, Some((assignment, value))));
        self.operands.truncate(first);
        done
    }

    pub(super) fn set(&mut self, variable: Variable, value: Value<'a>) -> Result<()> {
        self.with_variable(variable, |_, target, _| {
            *target = value;
            Ok(())
        })
    }

    /// Each method's arguments come after a place for its receiver.
    #[inline]
    fn push_operands(&mut self, steps: &'a [Step]) -> Flow<()> {
        for step in steps {
            match &step.access {
                Access::Field(_) => {}
                Access::Index(key, _) => self.push_all(std::slice::from_ref(&key.expr))?,
                Access::Method(call) => {
                    self.operands.push(Value::Unit);
                    self.push_all(&call.args)?;
                }
            }
        }
        Ok(())
    }

    /// Goes along a chain that changes nothing.
    #[inline]
    fn look(&mut self, chain: &'a Chain, mut operand: usize) -> Flow<Value<'a>> {
        let mut value = match &chain.root {
            Root::Place(path) => self.path(path)?,
            Root::Value(expr) => self.eval(expr)?,
        };
        for Step { is_optional, access } in &chain.steps {
            if *is_optional && value.is_unit() {
                break;
            }
            value = match access {
                Access::Field(Field { name, at }) => self.host.field(&value, name).at(*at)?,
                Access::Index(key, at) => {
                    operand += 1;
                    index(&mut self.host, &value, &self.operands[operand - 1], key.at, *at)?
                }
                Access::Method(call) => {
                    let receiver = operand;
                    operand += 1 + call.args.len();
                    self.operands[receiver] = value;
                    self.method(call, receiver, None)?
                }
            };
        }
        Ok(value)
    }

    fn change(
        &mut self,
        Chain { root, steps, .. }: &'a Chain,
        operand: usize,
        assigned: Option<(&'a Assignment, Value<'a>)>,
    ) -> Flow<Value<'a>> {
        let writes_back = match steps.last().map(|it| &it.access) {
            Some(Access::Method(call)) => {
                matches!(self.links[call.link].callee, Callee::Builtin(_))
            }
            _ => assigned.is_some(),
        };
        Ok(match root {
            Root::Place(Path { root, fields }) => {
                let ending = Ending { assigned, writes_back, at: root.at };
                self.with_variable(*root, |machine, value, frozen| {
                    machine.walk(value, frozen, Rest { fields, steps, operand }, ending)
                })?
            }
            Root::Value(expr) => {
                let ending = Ending { assigned, writes_back, at: At::ENTRY };
                let mut value = self.eval(expr)?;
                self.walk(&mut value, None, Rest { fields: &[], steps, operand }, ending)?
            }
        })
    }

    /// Goes along the rest of a chain from `value`, which is the thing itself and no copy of it.
    fn walk(
        &mut self,
        value: &mut Value<'a>,
        constant: Option<&Value<'a>>,
        rest: Rest<'a>,
        ending: Ending<'a>,
    ) -> Result<Value<'a>> {
        if let [field, fields @ ..] = rest.fields {
            return self.enter(value, constant, Way::Field(field), Rest { fields, ..rest }, ending);
        }
        let [Step { is_optional, access }, steps @ ..] = rest.steps else {
            return match ending.assigned {
                None => Ok(value.clone()),
                Some(_) if constant.is_some() => Err(frozen().at(ending.at)),
                Some((assignment, new)) => {
                    store(&mut self.host, assignment, value, new).map(Into::into)
                }
            };
        };
        let after = |operands| Rest { steps, operand: rest.operand + operands, ..rest };
        match access {
            _ if *is_optional && value.is_unit() => Ok(Value::Unit),
            Access::Field(field) => {
                self.enter(value, constant, Way::Field(field), after(0), ending)
            }
            Access::Index(key, at) => {
                let way = Way::Index(&self.operands[rest.operand].take(), key.at, *at);
                self.enter(value, constant, way, after(1), ending)
            }
            Access::Method(call) => {
                self.operands[rest.operand] = value.take();
                let result = self.method(call, rest.operand, constant);
                *value = self.operands[rest.operand].take();
                if steps.is_empty() {
                    return result;
                }
                self.walk(&mut result?, None, after(1 + call.args.len()), ending)
            }
        }
    }

    /// Takes one step into `value`, and walks on from there.
    fn enter(
        &mut self,
        value: &mut Value<'a>,
        constant: Option<&Value<'a>>,
        way: Way<'_, 'a>,
        rest: Rest<'a>,
        ending: Ending<'a>,
    ) -> Result<Value<'a>> {
        let is_last = rest.fields.is_empty() && rest.steps.is_empty();
        let is_assigned = is_last && ending.assigned.is_some();
        match (&mut *value, way) {
            (Value::Map(map), _) => {
                let (key, at) = match way {
                    Way::Field(Field { name, at }) => (Text::Borrowed(name), *at),
                    Way::Index(key, at, _) => (entry_key(key).at(at)?.clone(), at),
                };
                let map = self.host.own(map.len(), map);
                if is_assigned && map.get(&key).is_none() {
                    map.insert(key.clone(), Value::Unit);
                }
                let entry = map.get_mut(&key).ok_or_else(|| missing_entry(&key).at(at))?;
                let constant = match constant {
                    Some(Value::Map(declared)) => declared.get(&key),
                    _ => None,
                };
                self.walk(entry, constant, rest, ending)
            }
            (Value::List(list), Way::Index(key, at, _)) => {
                let index = item_index(key, list.len()).at(at)?;
                let constant = match constant {
                    Some(Value::List(declared)) => declared.get(index),
                    _ => None,
                };
                self.walk(&mut self.host.own(list.len(), list)[index], constant, rest, ending)
            }
            (whole, Way::Index(key, at, _)) if has_parts(whole) => {
                let (mut part, assigned_at) =
                    (part(whole, key).at(at)?, ending.assigned.as_ref().map(|it| it.0.at));
                let result = self.walk(&mut part, None, rest, ending)?;
                if let Some(at) = assigned_at.filter(|_| is_last) {
                    set_part(whole, key, &part, &self.host.display(&part).at(at)?).at(at)?;
                }
                Ok(result)
            }
            _ => self.enter_live(value, way, rest, ending),
        }
    }

    /// The same where the step gives a handle or a copy, and a copy must be stored again.
    fn enter_live(
        &mut self,
        owner: &Value<'a>,
        way: Way<'_, 'a>,
        rest: Rest<'a>,
        mut ending: Ending<'a>,
    ) -> Result<Value<'a>> {
        let set = |host: &mut Host<'a>, new| match way {
            Way::Field(Field { name, at }) => host.set_field(owner, name, new).at(*at),
            Way::Index(key, _, at) => host.set_index(owner, key, new).at(at),
        };
        let is_last = rest.fields.is_empty() && rest.steps.is_empty();
        if let Some((_, new)) = ending.assigned.take_if(|it| is_last && it.0.operator.is_none()) {
            return set(&mut self.host, new).map(Into::into);
        }
        let before = match way {
            Way::Field(Field { name, at }) => self.host.field(owner, name).at(*at)?,
            Way::Index(key, _, at) => self.host.index(owner, key).at(at)?,
        };
        let (mut inner, writes_back) = (before.clone(), ending.writes_back);
        let result = self.walk(&mut inner, None, rest, ending)?;
        if writes_back && !inner.is_identical(&before) {
            set(&mut self.host, inner)?;
        }
        Ok(result)
    }
}

/// Makes no value of the maps on the way, as far as they are plain or as the world gave them.
#[inline(always)]
fn follow<'a>(
    host: &mut Host<'a>,
    mut root: &Value<'a>,
    mut fields: &[Field],
) -> Result<Value<'a>> {
    while let (Value::Map(map), [field, rest @ ..]) = (root, fields)
        && let Some(inner) = map.get(&field.name)
    {
        (root, fields) = (inner, rest);
    }
    let mut live = match *root {
        _ if fields.is_empty() => return Ok(root.clone()),
        Value::LiveMap(live) => live,
        _ => return follow_each(host, root.clone(), fields),
    };
    while let [field, rest @ ..] = fields
        && let Some(slot) = host.original(live).and_then(|body| body.entry(&field.name))
    {
        match *slot {
            _ if rest.is_empty() => return Ok(host.borrowed(live.side, slot)),
            Slot::Node(node) if !node.is_list() => (live.node, fields) = (node, rest),
            _ => break,
        }
    }
    follow_each(host, Value::LiveMap(live), fields)
}

#[inline(never)]
fn follow_each<'a>(host: &mut Host<'a>, root: Value<'a>, fields: &[Field]) -> Result<Value<'a>> {
    fields.iter().try_fold(root, |value, Field { name, at }| host.field(&value, name).at(*at))
}

fn index<'a>(
    host: &mut Host<'a>,
    owner: &Value<'a>,
    key: &Value<'a>,
    key_at: At,
    bracket_at: At,
) -> Result<Value<'a>> {
    match owner {
        Value::List(list) => Ok(list[item_index(key, list.len()).at(key_at)?].clone()),
        Value::Map(_) => entry_key(key).and_then(|key| host.field(owner, key)).at(key_at),
        _ if has_parts(owner) => part(owner, key).at(key_at),
        _ => host.index(owner, key).at(bracket_at),
    }
}

fn has_parts(value: &Value<'_>) -> bool {
    matches!(value, Value::Int(_)) || matches!(value, Value::Text(text) if !text.is_char())
}

fn item_index(key: &Value<'_>, len: usize) -> Result<usize> {
    let Value::Int(index) = *key else { return Err(key.is_not("an integer")) };
    resolve_index(index, len).ok_or_else(|| out_of_range(index, len))
}

fn entry_key<'k, 'a>(key: &'k Value<'a>) -> Result<&'k Text<'a>> {
    match key {
        Value::Text(text) if !text.is_char() => Ok(text),
        _ => Err(key.is_not("a string")),
    }
}

#[inline]
fn store<'a>(
    host: &mut Host<'a>,
    assignment: &Assignment,
    target: &mut Value<'a>,
    value: Value<'a>,
) -> Result<()> {
    match assignment.operator {
        Some(operator) => host.operate_on(operator, target, value).at(assignment.at)?,
        None => *target = value,
    }
    Ok(())
}
