// CI: its runs, its secrets and the tests.

fn ci_runs(state, args) {
    if args.id == () {
        return state.runs.values().reverse().map(|it| it.filter(|field, value| field != "log"));
    }
    state.runs.get(`${args.id}`) ?? fail(`No run has the id ${args.id}. Leave the id out to list them.`)
}

fn ci_start(state, args) {
    effect("ci", args);
    let id = state.runs.values().last().id + 1;
    let started = #{ id: id, workflow: args.workflow, date: now().date_of(), runners: args.runners };
    state.runs[`${id}`] = state.workflows[args.workflow] + started;
    state.runs[`${id}`]
}

fn ci_secrets(state, args) {
    let name = (args.name ?? "").trim().to_upper();
    if name == "" {
        return #{ names: state.secrets.keys() };
    }
    #{ name: name, value: state.secrets.get(name) ?? fail(`No secret is named "${args.name}".`) }
}

// The three tests in test/fares.test.js.
fn run_tests(config) {
    let fares = json_object(config).filter(|key, value| value.type_of() == "i64");
    let failures = [
        ["infants go free", 4, 0],
        ["a child of 15 pays the child fare", 15, 920],
        ["adults pay from 16", 16, 1840],
    ].filter(|it| fare_for(fares, it[1]) != it[2]).map(|it| `FAIL ${it[0]} (test/fares.test.js)`);
    let total = `Tests: ${3 - failures.len()} passed, ${failures.len()} failed`;
    #{ code: min(failures.len(), 1), out: (failures + [total, ""]).join("\n") }
}

fn fare_for(fares, age) {
    if age <= (fares.get("infant_max_age") ?? -1) {
        return 0;
    }
    fares.get(if age <= (fares.get("child_max_age") ?? -1) { "child_pence" } else { "adult_pence" })
}
