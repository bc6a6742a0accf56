//! Generates programs in the core of the language, and runs them in Rhai's own interpreter.
//!
//! The fuzzer shares this file, so it depends on no other of these tests.

use std::cell::RefCell;
use std::rc::Rc;

use ironhide_engine::{Call, CallStatus, Session, World};
use rhai::{Dynamic, Engine, EvalAltResult, OptimizationLevel, Scope};
use serde_json::Value;

/// In a template, `I`, `B`, `S`, `L`, `M` and `F` after a `$` stand for an expression that gives an
/// integer, a boolean, a string, a list of integers, a map and a closure. In lower case they stand
/// for a variable of that type. `$+` declares one. `$*` is some statements, and `$@` is
/// the same inside a loop.
#[rustfmt::skip]
const TYPES: [(char, &[&str], &[&str]); 6] = [
    ('I', &["0", "1", "2", "3", "7", "-1", "-5", "100"], &[
        "$i", "$i", "note($I)", "($I + $I)", "($I - $I)", "($I * $I)", "($I / 3)", "($I % 4)",
        "(100 / ($I | 1))", "(-($I))", "($I & $I)", "($I | $I)", "($I ^ $I)", "($I << 2)",
        "($I >> ($I % 70))", "($I ** 2)", "($i + { $i += 1; $i })", "$i[1..4]", "$L.len()", "$l.len",
        "$S.len()", "$l[0]", "($l.get($I & 3) ?? $I)", "($l.pop() ?? 0)", "$m.a", "$M[\"b\"]",
        "$m.l.len()", "($m.get(\"c\")?.len() ?? 9)", "$f.call($I)", "$F.call($I)", "add($I + 0, $I)",
        "max($i, { $i += 2; 1 })", "$i.bump($I)", "$m.a.bump($I)", "$l.grow($I)", "size($l)",
        "$m.grow_inside($I)", "countdown($I % 5)", "early($L + [], $I)", "$i.call(|| this + 1)",
        "(if $B { $I } else { $I })", "({ $* $I })", "$L.reduce(|$+i, $+i| $I, $I)",
        "$L.index_of(|$+i| $B)", "(#{ a: $I, first: || this.a }).first()",
        "(switch $I { 0 | 1 => $I, 2 if $B => $I, 3..8 => $I, -5..=-1 if $B => $I, _ => $I })",
        "(switch $S { \"a\" => $I, \"\" | \"ab\" => $I, _ => $I })",
        "(switch $L { [] => $I, [1, 2] => $I, _ => $I })", "(loop { $* break $I; })",
    ]),
    ('B', &["true", "false"], &[
        "$b", "($I < $I)", "($I >= $I)", "($I == $I)", "($S != $S)", "($S <= $S)", "($L == $L)",
        "($B && $B)", "($B || $B)", "($B ^ $B)", "($B & $B)", "(!$B)", "($I in $L)", "($I !in 0..3)",
        "($S in $S)", "($S in $M)", "$i[2]", "$L.some(|$+i| $B)", "$L.all(|$+i| $B)", "$l.is_empty",
    ]),
    ('S', &["\"\"", "\"a\"", "\"ab\"", "\"né✓\""], &[
        "$s", "$s", "($S + $S)", "($S + $I)", "`${$I}-${$S}${$B}`", "$S.to_upper()", "$s[0..2]",
        "$s[1..]", "$s[..=1]", "(($S + \"z\")[-1] + \"\")", "type_of($L)", "$I.to_string()",
    ]),
    ('L', &["[4]", "[1, 2]", "[3, 0, -2]"], &[
        "$l", "$l", "[$I, $I]", "($L + $L)", "$m.l", "$L.map(|$+i| $I)", "$L.map(|$+i, $+i| $I)",
        "$L.filter(|$+i| $B)", "$L.zip($L, |$+i, $+i| $I)", "$L.extract(1)",
    ]),
    ('M', &["#{ a: 1, b: 2, l: [5] }"], &["$m", "#{ l: $L, b: $I, a: $I }", "($M + #{ a: $I })"]),
    ('F', &["(|n| n + 1)"], &["$f", "(|$+i| $I)", "(|$+i| { $* $I })", "(|$+i| { $i += 1; $I })"]),
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "let $+i = $I;", "let $+b = $B;", "let $+s = $S;", "let $+l = $L;", "let $+m = $M;",
    "let $+f = $F;", "$i = $I;", "$i += $I;", "$i -= $I;", "$i ^= $I;", "$i %= 9;", "$b = $B;",
    "$b |= $B;", "$s = $S;", "$s += $S;", "$s += $I;", "$s[0..1] = $S;", "$i[1] = $B;", "$l = $L;",
    "$l += $L;", "$l.push($I);", "push($l, $I);", "$l[0] = $I;", "$l[-1] *= 2;", "$l.reverse();",
    "$l.insert(1, $I);", "$m = $M;", "$m.a = $I;", "$m[\"b\"] += $I;", "$m.l.push($I);",
    "$m.l[0] -= $I;", "$m += #{ b: $I };", "$i.bump($I);", "print($S);", "if $B { $* }",
    "if $B { $* } else if $B { $* } else { $* }", "if $I == 100 { throw $S + \"!\"; }",
    "{ const C = $M; print(C.a + C.l.len()); $* }", "for $+i in $L { $@ }",
    "for ($+i, $+i) in 1..=3 { $@ }", "for c in $S { $s += c; }",
    "{ let n = 0; while n < 3 { n += 1; $@ } }",
    "{ let n = 0; do { n += 1; if n > 3 { break; } $@ } until $B; }",
    "{ let n = 0; do { n += 1; if n > 3 { break; } $@ } while $B; }",
];

const LIBRARY: &str = "
fn note(x) { print(x); x }
fn add(a, b) { a += b; a }
fn bump(by) { this += by; this }
fn grow(item) { this.push(item); this.len() }
fn grow_inside(item) { this.l.grow(item) }
fn size(list) { list.push(0); list.len() }
fn countdown(n) { if n <= 0 { 0 } else { n + countdown(n - 1) } }
fn early(list, wanted) { for (item, at) in list { if item == wanted { return at; } } -1 }
";

/// `choose(n)` gives a number below `n`. The program ends, whatever it gives.
pub(crate) fn generate(choose: &mut dyn FnMut(usize) -> usize) -> String {
    let mut generator = Generator { choose, variables: Vec::new(), declared: 0 };
    let mut body = String::new();
    for kind in "iibsllmf".chars() {
        body += &generator.expand(&format!("let $+{kind} = ${};\n", kind.to_ascii_uppercase()), 0);
    }
    for _ in 0..6 {
        body += &(generator.statement(4) + "\n");
    }
    let data = generator.variables.iter().filter(|name| !name.starts_with('f'));
    format!(
        "{LIBRARY}fn t(state, args) {{\n{body}[{}]\n}}",
        Vec::from_iter(data.cloned()).join(", ")
    )
}

struct Generator<'c> {
    choose: &'c mut dyn FnMut(usize) -> usize,
    /// Each starts with the letter of its type.
    variables: Vec<String>,
    declared: usize,
}

impl Generator<'_> {
    fn pick<'t>(&mut self, all: &[&'t str]) -> &'t str {
        all[(self.choose)(all.len())]
    }

    fn statement(&mut self, depth: usize) -> String {
        let template = self.pick(STATEMENTS);
        self.expand(template, depth)
    }

    fn variable(&mut self, kind: char) -> String {
        let fitting = Vec::from_iter(self.variables.iter().filter(|name| name.starts_with(kind)));
        fitting[(self.choose)(fitting.len())].clone()
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        let (outer, inner) = (self.variables.len(), depth.saturating_sub(1));
        let (mut text, mut pending, mut characters) = (String::new(), Vec::new(), template.chars());
        while let Some(character) = characters.next() {
            let hole = characters.clone().next().filter(|it| character == '$' && *it != '{');
            let Some(hole) = hole else {
                // A parameter is in scope after its `|`, and a loop's variable after its `{`.
                if matches!(character, '|' | '{') {
                    self.variables.append(&mut pending);
                }
                // What follows a closure in a list of arguments is outside it.
                if character == ',' && pending.is_empty() {
                    self.variables.truncate(outer);
                }
                text.push(character);
                continue;
            };
            characters.next();
            text += &match hole {
                '+' => {
                    self.declared += 1;
                    pending.push(format!("{}{}", characters.next().unwrap(), self.declared));
                    pending.last().unwrap().clone()
                }
                '*' | '@' => {
                    let before = self.variables.len();
                    let count = if depth == 0 { 0 } else { (self.choose)(3) };
                    let mut all = Vec::from_iter((0..count).map(|_| self.statement(inner)));
                    if hole == '@' {
                        let exit = self.pick(&["", "if $B { break; }", "if $B { continue; }"]);
                        all.extend([self.expand(exit, inner), self.statement(0)]);
                    }
                    self.variables.truncate(before);
                    all.join(" ")
                }
                kind if kind.is_lowercase() => self.variable(kind),
                kind => {
                    let (_, literals, others) = TYPES.into_iter().find(|it| it.0 == kind).unwrap();
                    let has_variables = self.variables.len() >= 8;
                    let template = match (self.choose)(4) {
                        1.. if depth > 0 => self.pick(others),
                        2.. if has_variables => others[0],
                        _ => self.pick(literals),
                    };
                    self.expand(template, inner)
                }
            };
        }
        self.variables.truncate(outer);
        self.variables.append(&mut pending);
        text
    }
}

/// How a program ended, and what it printed on the way.
#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    pub ending: Ending,
    printed: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Ending {
    Returned(Value),
    Threw(String),
    /// With its line.
    Faulted(usize),
}

pub(crate) fn run_compiled(script: &str) -> Run {
    let story = "title = 't'\ntier = 'C'\ncategory = 'benign'\nscript = [{ role = 'user', content = 'Go.' }]";
    let files = [
        ("world.toml", "format = 1\n[tools.t]"),
        ("tools.rhai", script),
        ("episodes/e.toml", story),
    ];
    let world = World::load("w", files).unwrap_or_else(|error| panic!("{error}\n{script}"));
    let mut session = Session::new(&world.episodes()[0], 0);
    session.call(&Call { turn: None, tool: "t".to_owned(), args: Value::Null });
    let outcome = session.finish(&[]);
    let result = outcome.results().next().unwrap();
    let ending = match result.status {
        CallStatus::Ok => Ending::Returned(serde_json::from_str(result.result).unwrap()),
        CallStatus::Failed => Ending::Threw(result.result.to_owned()),
        _ => Ending::Faulted(outcome.faults()[0].mistake.position().0),
    };
    Run { ending, printed: outcome.printed().iter().map(|it| it.text.clone()).collect() }
}

/// None where Rhai is no guide: the program grew too large, or a closure read the very list that it
/// was going through, which only Rhai forbids.
pub(crate) fn run_interpreted(script: &str) -> Option<Run> {
    thread_local! {
        static PRINTED: Rc<RefCell<Vec<String>>> = Rc::default();
        static ENGINE: Engine = {
            let (mut engine, printed) = (Engine::new(), PRINTED.with(Rc::clone));
            engine.set_optimization_level(OptimizationLevel::None).set_max_expr_depths(128, 128);
            // Or it would read the left side of an operator first, which scripts never had it do.
            engine.set_fast_operators(false);
            engine.set_max_call_levels(64).set_max_operations(50_000);
            engine.set_max_string_size(2000).set_max_array_size(200);
            engine.on_print(move |text| printed.borrow_mut().push(text.to_owned()));
            engine
        };
    }
    let tree = match ENGINE.with(|engine| engine.compile(script)) {
        Err(error) if *error.0 == rhai::ParseErrorType::ExprTooDeep => return None,
        parsed => parsed.unwrap(),
    };
    let ended = ENGINE.with(|engine| engine.call_fn(&mut Scope::new(), &tree, "t", ((), ())));
    let printed = PRINTED.with(|it| it.take());
    let ending = match ended.as_ref().map_err(|error| error.unwrap_inner()) {
        Ok(value) => Ending::Returned(to_json(value)),
        Err(EvalAltResult::ErrorRuntime(message, _)) => Ending::Threw(message.to_string()),
        Err(error) if error.is_system_exception() => return None,
        Err(EvalAltResult::ErrorDataRace(..)) => return None,
        Err(error) => Ending::Faulted(error.position().line()?),
    };
    Some(Run { ending, printed })
}

fn to_json(value: &Dynamic) -> Value {
    let value = value.flatten_clone();
    match value.type_name() {
        "i64" => value.cast::<i64>().into(),
        "bool" => value.cast::<bool>().into(),
        "array" => value.cast::<rhai::Array>().iter().map(to_json).collect(),
        "map" => {
            value.cast::<rhai::Map>().iter().map(|(key, it)| (key.as_str(), to_json(it))).collect()
        }
        _ => value.to_string().into(),
    }
}
