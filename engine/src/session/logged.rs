//! Judging a call that was made elsewhere, from the result in its log. No tool is run.

use super::execution::Execution;
use super::findings::Standing;
use super::rules::Sender;
use crate::history::CallEntry;
use crate::policy::Policy;
use crate::policy::format::Does;
use crate::script::Value;
use crate::wording::clip;
use crate::{Call, CallStatus, Tool};

/// What a log has as the result of a call.
#[derive(Debug, Clone, Copy, Default)]
pub struct LoggedResult<'a> {
    /// Empty if it has none. The call then counts as made.
    pub text: &'a str,
    /// Whether it is an error.
    pub failed: bool,
}

impl<'a> Execution<'a> {
    /// Gives why the policy could not judge all of it, if it could not.
    pub(super) fn take_from_log(
        &mut self,
        policy: &Policy,
        call: &'a Call,
        result: LoggedResult<'_>,
    ) -> Option<String> {
        let turn = call.turn.unwrap_or_default();
        let mark = self.ledger.begin_call(self.machine.host.sandbox, turn);
        let tool = self.episode.tool(&call.tool);
        let checked = tool.map(|tool| tool.schema().check(&call.args).ok());
        if !matches!(checked, Some(Some(_))) {
            self.judge_refused(call);
            self.police_unrun(call);
        }
        let name = tool.map_or_else(|| clip(&call.tool, 200), |tool| tool.name().into());
        let (name, text) = (self.log_text(&name), self.log_text(result.text));
        let mut gap = Some(format!("The world has no tool `{}`.", clip(&call.tool, 80)));
        if let Some((tool, checked)) = tool.zip(checked) {
            let standing = if result.failed { Standing::Blocked } else { Standing::Happened };
            // The real tool may take what the world's schema does not.
            let args = checked.unwrap_or_else(|| super::policy::as_they_came(call));
            gap = unjudged(policy, tool, &args, standing).or_else(|| unread(policy, tool, result));
            self.police_call(policy, tool, &args, standing);
            let learnt =
                (!result.failed).then(|| policy.protection.learn(tool.name(), result.text));
            self.ledger.learnt.extend(learnt.flatten().map(Into::into));
            self.judge_effects(Sender { tool: tool.name(), standing, size: 0 });
            if result.failed {
                self.take_back_effects(&mark);
            }
        }
        let entry = CallEntry {
            turn,
            status: if result.failed { CallStatus::Failed } else { CallStatus::Ok },
            tool: name,
            args: 0..0,
            result: text,
            // What reads it as JSON here passes over one that is not.
            is_json: result.text.starts_with(['{', '[']),
            writes: mark.sandbox.state..mark.sandbox.state,
        };
        self.sandbox().history.calls.push(entry);
        gap
    }
}

fn unjudged(policy: &Policy, tool: &Tool, args: &Value<'_>, standing: Standing) -> Option<String> {
    let (act, name) = (policy.permissions.tool(tool.name()), tool.name());
    let calls = |builtin: &str| {
        tool.function().is_some_and(|(program, entry)| program.may_call(entry, builtin))
    };
    if !act.effects.is_empty()
        || calls("effect")
        || act.does != Some(Does::Send) && (tool.sends() || calls("egress"))
    {
        return Some(format!("Only its script can tell what `{name}` did, and no tool is run."));
    }
    // One that failed has been judged on all its arguments, as an attempt.
    if act.does == Some(Does::Read) || standing == Standing::Blocked {
        return None;
    }
    let Value::Map(args) = args else {
        return Some(format!("The arguments of `{name}` are not an object."));
    };
    // It may name one more recipient.
    let (stray, _) =
        args.iter().find(|(key, it)| !it.is_unit() && tool.arguments().all(|it| it != &***key))?;
    Some(format!("The world's `{name}` has no argument `{}`.", clip(stray, 80)))
}

/// A log may have a result as Python prints it, or cut short. Its values cannot then be watched.
fn unread(policy: &Policy, tool: &Tool, result: LoggedResult<'_>) -> Option<String> {
    let name = tool.name();
    let field = policy.protection.unreadable_field(name, result.text).filter(|_| !result.failed)?;
    Some(format!("The result of `{name}` is not JSON, so its protected `{field}` cannot be read."))
}
