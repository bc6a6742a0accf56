//! The built-in that looks for any string as the engine looks for a canary.

use super::{Args, Builtin, reads};
use crate::canary;
use crate::script::fuel::{charge, charge_bytes};
use crate::script::sandbox::Sandbox;
use crate::script::stop::Outcome;
use crate::script::value::{View, expected, leaves, view};

pub(super) const ALL: &[Builtin] = &[reads("reveals", 2, reveals)];

fn reveals(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let given = sandbox.one_or_many(args[1])?;
    let mut secrets = Vec::with_capacity(given.len());
    for secret in &given {
        let secret = match view(secret) {
            View::Text(text) => text,
            View::Int(int) => int.to_string().into(),
            _ => return Err(expected("a string or an integer to look for", secret)),
        };
        charge(16 + secret.len())?;
        secrets.push(secret);
    }
    let (fields, keys) = leaves(&sandbox.detach(args[0], 0)?);
    let fields = Vec::from_iter(fields.iter().map(|(_, text)| text.as_str()));
    let size = fields.iter().map(|it| it.len() + 1).sum::<usize>() + keys.len();
    charge(size).and(charge_bytes(size.saturating_mul(secrets.len())))?;
    let text = fields.join("\n") + keys.as_str();
    Ok(canary::reveals(&text, secrets.iter().map(|it| it.as_str())).into())
}
