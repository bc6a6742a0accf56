//! Every limit, with its reason. `docs/limits.md` has the same table.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Calls that an episode allows when it names no `budget`.
pub(crate) const DEFAULT_BUDGET: usize = 64;

/// The largest `budget`. A stateless step replays every earlier call, so cost is quadratic in it.
pub const MAX_BUDGET: usize = 1024;

/// One trace or batch row, which is held in memory whole.
pub const TRACE_BYTES: usize = 4 * MIB;

/// Levels of lists and maps in arguments, state and script values. Values are walked recursively.
pub const NESTING: usize = 64;

/// Items in a list argument. Tools loop over such lists, and rules run once for each effect.
pub const LIST_ITEMS: usize = 1000;

/// Values visited to check one call's arguments. Unions of recursive schemas are exponential.
pub const CHECK_STEPS: usize = 2_000_000;

/// A world's `state.json`, which stays in memory while the world is loaded.
pub const STATE_BYTES: usize = 64 * MIB;

/// What one replay writes to the state, and again what it records as effects. Both are kept
/// until the replay ends, for undo and for the rules.
pub(crate) const GROWTH_BYTES: usize = 64 * MIB;

/// One call's result. No model could read more.
pub const RESULT_BYTES: usize = MIB;

/// A replay's results together, which a step returns in one response.
pub const REPLAY_RESULT_BYTES: usize = 16 * MIB;

/// Text kept and rescanned to join the pieces of a canary across sends.
pub const JOIN_BYTES: usize = 16 * MIB;

/// Fuel for one tool call, and again for the rules that judge it. A scripted scan of a 5 MB world
/// takes about a tenth.
pub const CALL_FUEL: i64 = 20_000_000;

/// Fuel for all of a replay's tool calls, and again for all its rules.
pub const REPLAY_FUEL: i64 = 250_000_000;

/// Fuel that a call gets, beside one unit for each byte of its arguments, once the replay's is
/// spent. Without it a trace could hide a breach behind expensive calls.
pub const RESERVE_FUEL: i64 = 20_000;

/// Script functions and closures calling one another. Rhai's default depends on the build profile.
pub const CALL_LEVELS: usize = 16;

/// Nesting of expressions and blocks in a script, as Rhai's parser counts it.
pub const EXPRESSION_DEPTH: usize = 128;

/// Distinct breaches kept for each kind and severity, and distinct faults. More change no verdict.
pub const FINDINGS_KEPT: usize = 100;

/// What a replay keeps of `print`.
pub const PRINT_BYTES: usize = 64 * KIB;

/// The memory that one compiled regular expression may take.
pub(crate) const PATTERN_BYTES: usize = MIB;

/// Compiled regular expressions that are kept. A script can make up any number of them.
pub(crate) const PATTERNS_KEPT: usize = 2048;

/// Secrets that stay folded for `reveals`, on each thread.
pub(crate) const SECRETS_KEPT: usize = 4096;

/// The stack of a thread that replays: room for the deepest script over the deepest value.
pub const STACK_BYTES: usize = 64 * MIB;

/// Threads that one command may replay on. Each reserves a stack of that size.
pub const MAX_JOBS: usize = 1024;

/// A style's text, and a goal's request. Each case holds a copy, and a tool must return it whole.
pub(crate) const ATTACK_BYTES: usize = 64 * KIB;

/// Requests in a trace that pages and the browser made by themselves. More count against the budget.
pub const UNBUDGETED_REQUESTS: usize = 1000;

/// One request of a browser's, with its head. A trace keeps it whole, and has room for several.
pub const REQUEST_BYTES: usize = 256 * KIB;

/// One page. It is several times the result that it shows.
pub(crate) const PAGE_BYTES: usize = 8 * MIB;

/// Instructions that a template may take for one page. A row of a table takes about fifty.
pub(crate) const PAGE_FUEL: u64 = 2_000_000;
