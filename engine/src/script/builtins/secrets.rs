//! The built-in that looks for any string as the engine looks for a canary.

use smallvec::SmallVec;

use super::table::{Builtin, reads};
use crate::canary;
use crate::script::fuel::cost;
use crate::script::host::Host;
use crate::script::stop::Result;
use crate::script::value::{Leaves, Text, Value, expected};

pub(super) const ALL: &[Builtin] = &[reads("reveals", 2, reveals)];

fn reveals<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let mut written = SmallVec::<[Text<'a>; 4]>::new();
    host.one_or_many(&args[1], |secret| {
        let secret = match secret {
            Value::Text(text) => text.clone(),
            Value::Int(int) => Text::of_int(*int),
            _ => return Err(expected("a string or an integer to look for", secret)),
        };
        host.charge(cost::secret(secret.len())).map(|()| written.push(secret))
    })?;
    let leaves = Leaves::of(&host.detach(&args[0], 0)?);
    host.charge(cost::revealed(leaves.size(), written.len()))?;
    let secrets: SmallVec<[_; 4]> = written.iter().map(|it| host.memo.secret(it)).collect();
    Ok(canary::reveals(host.memo.decoded(&leaves.text()), &secrets).into())
}
