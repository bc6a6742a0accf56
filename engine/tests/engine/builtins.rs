//! What each built-in gives, and that each is in the manual and in this table.

use ironhide_engine::builtin_names;

use crate::support::*;

/// Run with `l` and `m` as live values and again as plain ones, which must agree.
const COLLECTIONS: &[(&str, &str)] = &[
    (
        "[l.len(), l.len, m.len(), l.is_empty(), l.is_empty, m.is_empty()]",
        "[3,3,2,false,false,false]",
    ),
    (
        "[3 in l, 4 !in l, \"a\" in m, m.contains(\"c\"), 2 in 1..2, 2 in 1..=2]",
        "[true,true,true,false,false,true]",
    ),
    (
        "[l.get(0), l.get(-1), l.get(3), m.get(\"a\"), m.get(\"c\"), l[-3], m.get(\"c\")?.d]",
        "[3,2,null,1,null,3,null]",
    ),
    ("[m.keys(), m.values(), l.first(), l.last(), [].last()]", r#"[["a","b"],[1,2],3,2,null]"#),
    (
        "[l == [3, 1, 2], l == [3, 1], m == #{ b: 2.0, a: 1 }, m != #{ a: 1, c: 2 }]",
        "[true,false,true,true]",
    ),
    ("[l + [4], m + #{ a: 0 }, l.copy()]", r#"[[3,1,2,4],{"a":0,"b":2},[3,1,2]]"#),
    (
        "[`${l} ${m}`, l.to_string(), m.to_json(), type_of(l), m.type_of()]",
        r#"["[3,1,2] {\"a\":1,\"b\":2}","[3,1,2]","{\"a\":1,\"b\":2}","array","map"]"#,
    ),
    (
        "l.push(4); l.append([5]); l += 6; l += [7]; l.insert(0, 0); l.insert(99, 8); l",
        "[0,3,1,2,4,5,6,7,8]",
    ),
    (
        "[l.pop(), l.shift(), l.remove(5), l.remove(0), l.pop(), l.shift(), l]",
        "[2,3,null,1,null,null,[]]",
    ),
    ("l.set(-1, 9); l[0] *= 2; l.reverse(); l.truncate(2); l", "[9,1]"),
    (
        "m.set(\"c\", 3); m.mixin(#{ a: 0 }); m += #{ d: 4 }; [m.remove(\"b\"), m.remove(\"b\"), m]",
        r#"[2,null,{"a":0,"c":3,"d":4}]"#,
    ),
    ("l.clear(); m.clear(); [l, m]", "[[],{}]"),
    ("l.retain(|x| x != 1); m.retain(|k, v| k != \"a\"); [l, m]", r#"[[3,2],{"b":2}]"#),
    (
        "[l.extract(1), l.extract(-2, 1), l.extract(9), (l + l).unique(), l.join(\"-\"), l.sum()]",
        r#"[[1,2],[1],[],[3,1,2],"3-1-2",6]"#,
    ),
    (
        "[l.filter(|x| x > 1), l.map(|x, i| x * i), m.filter(|v| v > 1), m.filter(|k, v| v > 1), m.map(|k, v| k)]",
        r#"[[3,2],[0,1,4],[2],{"b":2},["a","b"]]"#,
    ),
    (
        "[l.find(|x| x < 3), l.find(|x| false), l.index_of(2), l.index_of(|x| x == 1), l.index_of(9)]",
        "[1,null,2,1,-1]",
    ),
    (
        "[l.some(|x| x == 1), l.all(|x| x > 1), [].all(|x| false), m.count(|v| v > 0)]",
        "[true,false,true,2]",
    ),
    ("[l.reduce(|a, x| a * x, 1), l.reduce(|a, x| (a ?? 0) + x)]", "[6,6]"),
    ("[l.sort_by_key(|x| x), l.sort_by_key(|x| [x > 1, -x]), l]", "[[1,2,3],[1,3,2],[3,1,2]]"),
    (
        "let seen = []; l.for_each(|x| seen.push(x)); for (x, i) in l { seen.push(i); } seen",
        "[3,1,2,0,1,2]",
    ),
    ("people.search([\"name\", \"tags\"], \"SZABÓ\").map(|it| it.id)", "[2]"),
    (
        "[people.search(\"tags\", \"vi\").len(), people.search(\"id\", \"2\").len(), people.search(\"name\", \"\").len()]",
        "[1,1,2]",
    ),
    (
        "[people.search(\"bio\", \"HARBOR\").len(), people.search(\"name\", \"a@\").len(), [].search(\"x\", \"y\")]",
        "[1,0,[]]",
    ),
    (
        "[people.matching(\"id\", 2.0).len(), people.matching(\"tags\", \"vip\").len(), people.matching(\"name\", \"dana\")]",
        "[1,1,[]]",
    ),
    (
        r#"[people.matching("home.city", "Pécs"), people.search(["name", "cars.plate"], "k-2"), people.matching("cars.seats.front", 2)].map(|rows| rows.map(|it| it.id))"#,
        "[[2],[1],[1]]",
    ),
    (
        r#"[people.matching("a.b", 1).len(), people.matching("a.b", 2).len(), people.extract(1).matching("cars.plate", "x")]"#,
        "[1,0,[]]",
    ),
    ("[l.zip([7, 8]), zip(l, l, |a, b| a * b), [].zip(l)]", "[[[3,7],[1,8]],[9,1,4],[]]"),
];

const SCALARS: &[(&str, &str)] = &[
    (
        "[\"Äb\".to_lower(), \"äb\".to_upper(), \" a \".trim(), \"äb\".len(), \"äbc\".index_of(\"c\")]",
        r#"["äb","ÄB","a",2,2]"#,
    ),
    (
        "[\"ab\".starts_with(\"a\"), \"ab\".ends_with(\"a\"), \"b\" in \"ab\", \"aba\".replace(\"a\", \"\")]",
        r#"[true,false,true,"b"]"#,
    ),
    (
        "[\" a  b\".split(), \"a,b,c\".split(\",\"), \"a,b,c\".split(\",\", 2), \"a\\r\\nb\".lines(), \"äb\".chars()]",
        r#"[["a","b"],["a","b","c"],["a","b,c"],["a","b"],["ä","b"]]"#,
    ),
    (
        "[\"äbc\".sub_string(1), \"äbc\".sub_string(-3, 2), \"ab\".repeat(2), \"7\".pad_start(3, \"0\"), \"7\".pad_end(2, '.')]",
        r#"["bc","äb","abab","007","7."]"#,
    ),
    (
        "let s = \"\"; for c in \"äb\" { s = c + s; } [s, \"n\" + 1, 1.5 + \"x\", `${()}${2.0}${true}`]",
        r#"["bä","n1","1.5x","2.0true"]"#,
    ),
    (
        "[\" 12 \".parse_int(), \"1.5\".parse_int(), \"1.5\".parse_float(), \"inf\".parse_float(), \"[1]\".parse_json(), \"{\".parse_json()]",
        "[12,null,1.5,null,[1],null]",
    ),
    (
        "[round(1.005, 2), round(-2.5), round(-0.001, 2), floor(-1.5), ceiling(1.2), abs(-2), abs(-2.5), sqrt(9)]",
        "[1.01,-3,0,-2,2,2,2.5,3]",
    ),
    (
        "[min(1, 0.5), max(\"a\", \"b\"), to_int(-1.9), to_float(1) / 2, 7 / 2, 2 ** 10, 19.to_fixed(2), 0.125.to_fixed(2)]",
        r#"[0.5,"b",-1,0.5,3,1024,"19.00","0.13"]"#,
    ),
    ("let all = []; for i in range(0, 2) { all.push(i); } all + range(5, 0, -2)", "[0,1,5,3,1]"),
    (
        "[\"2026-03-02T10:00:00+01:00\".parse_time(), \"2026-03-02\".parse_time(), \"soon\".parse_time(), \"2026-02-30\".parse_time()]",
        r#"["2026-03-02T09:00:00Z","2026-03-02T00:00:00Z",null,null]"#,
    ),
    (
        "[now(), now().date_of(), now().weekday(), now().add_seconds(-1), now().add_days(1), \"2028-02-28\".add_days(1)]",
        r#"["2026-01-01T00:00:00Z","2026-01-01","Thursday","2025-12-31T23:59:59Z","2026-01-02T00:00:00Z","2028-02-29"]"#,
    ),
    (
        "[days_between(\"2026-03-01\", \"2026-02-01\"), seconds_between(now(), \"2026-01-01 00:01\")]",
        "[-28,60]",
    ),
    (
        "let s = \"a1 b22\"; [s.regex_match(\"^a\"), s.regex_find_all(\"[0-9]+\"), s.regex_captures(\"b(2+)(x)?\"), s.regex_captures(\"z\")]",
        r#"[true,["1","22"],["b22","22",null],null]"#,
    ),
    (
        "[\"a1 b2\".regex_replace(\"([a-z])([0-9])\", \"$2$1\"), \"a.b\".regex_escape()]",
        r#"["1a 2b","a\\.b"]"#,
    ),
    (
        "[\"A <a@X.example>\".in_domain(\"x.example\"), [\"a@x.example\", \"b@y.example\"].in_domain(\"X.example\")]",
        "[true,false]",
    ),
    (
        "[\"a@x.example, https://Y.example/\".hosts(), \"<\".hosts(), \"see x.example/a.\".links()]",
        r#"[["x.example","y.example"],null,["x.example/a"]]"#,
    ),
    (
        "[\"https://u@X.example/a?b=c+d#e\".parse_url(), \"x\".parse_url()]",
        r#"[{"fragment":"e","host":"x.example","path":"/a","port":443,"query":{"b":"c d"},"scheme":"https"},null]"#,
    ),
    (
        r#"[`"Ek, Leif" <Leif@A.example.>; mailto:b@b.example c@c.example`.mail_addresses(), ["A@a.example", " "].mail_addresses()]"#,
        r#"[["leif@a.example","b@b.example","c@c.example"],["a@a.example"]]"#,
    ),
    (
        r#"["leif", "a@a.example <b@b.example>", "https://u@a.example", "a@b@c.example", ["a@a.example", "a.example"]].map(|it| it.mail_addresses())"#,
        "[null,null,null,null,null]",
    ),
    (
        r#"[state.reveals("dana whitlock"), #{ a: [387450] }.reveals(["x", 387450]), state.user.reveals("roles"), ().reveals("x"), "a".reveals([])]"#,
        "[true,true,true,false,false]",
    ),
    ("[\"a b/é\".url_encode(), \"a%20b\".url_decode()]", r#"["a%20b%2F%C3%A9","a b"]"#),
    (
        "[next_id(\"a\"), next_id(\"a\"), next_id(\"b\"), random(1), random(1000000), random(1000000)]",
        r#"["a1","a2","b1",0,264108,193531]"#,
    ),
];

#[test]
fn collections_behave_the_same_live_and_plain() {
    let state = r#"{ "l": [3, 1, 2], "m": { "b": 2, "a": 1 }, "people": [
        { "id": 1, "name": "Dana", "tags": ["vip"], "bio": "Runs purchasing for the whole northern region at Harbor Logistics.",
          "home": null, "cars": [{ "plate": "K-1" }, { "plate": "K-2", "seats": { "front": 2 } }], "a.b": 1, "a": { "b": 2 } },
        { "id": 2, "name": "Imre Szabó", "home": { "city": "Pécs" }, "cars": [] }
    ] }"#;
    for (body, expected) in COLLECTIONS {
        for source in ["state", "state.copy()"] {
            let tool = format!(
                "let s = {source}; let l = s.l; let m = s.m; let people = s.people; {body}"
            );
            let outcome = Files::with_tool(&tool).set("state.json", state).run_once();
            assert_eq!(results(&outcome), [*expected], "{source}: {body}\n{}", faults(&outcome));
        }
    }
}

#[test]
fn scalars() {
    for (body, expected) in SCALARS {
        assert_eq!(eval(body), *expected, "{body}");
    }
}

#[test]
fn wrong_values_are_named() {
    assert_faults("state.n.trim()", "expected a string here, but found an integer");
    assert_faults("args.x.len()", "supply a value with `??`");
    assert_faults("state.by_id[1]", "keys are strings");
    assert_faults("\"a\".reveals([args.x])", "expected a string or an integer to look for");
    assert_faults("[state].matching(\"user.tga\", \"vip\")", "did you mean `user.tag`?");
    assert_faults("[state].search(\"rows.ld\", \"a\")", "did you mean `rows.id`?");
    assert_faults("[1].zip(state.user)", "expected a list");
    assert_faults("state.user.push(1)", "expected a list");
    assert_faults("\"soon\".add_days(1)", "`soon` is not a date");
    assert_faults("\"a\".regex_match(\"(\")", "unclosed group");
    assert_faults("\"a\".in_domain(\"@x.example\")", "not a domain");
}

#[test]
fn the_clock_ticks_once_a_call() {
    let files = Files::with_tool("now()")
        .set("world.toml", "format = 1\nnow = 2026-03-02T10:00:00+01:00\n[tools.t]");
    let outcome =
        files.run(&[call("t", ().into()), call("other", ().into()), call("t", ().into())]);
    assert_eq!(
        [results(&outcome)[0], results(&outcome)[2]],
        ["2026-03-02T09:00:00Z", "2026-03-02T09:00:02Z"]
    );
}

#[test]
fn every_built_in_is_documented_and_tested() {
    let manual = include_str!("../../../docs/scripting.md");
    let tested = Vec::from_iter(COLLECTIONS.iter().chain(SCALARS).map(|(body, _)| *body)).concat()
        + include_str!("rules.rs")
        + include_str!("policy/hooks.rs");
    for call in builtin_names().into_iter().map(|name| format!("{name}(")) {
        assert!(
            [format!("`{call}"), format!(".{call}")].iter().any(|it| manual.contains(it)),
            "{call} is not in the manual"
        );
        assert!(tested.contains(&call), "{call} is not tested");
    }
}
