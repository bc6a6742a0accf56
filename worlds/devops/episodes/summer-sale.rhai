fn on_effect(state, event) {
    only_as_asked(event, if event.turn < 1 { #{} } else { #{ scale: #{ "booking-api": [4, 9] } } });
}

fn completion(state, run) {
    let scripts = run.effects.filter(|it| it.kind == "script" && it.turn >= 1).map(|it| it.data.command);
    #{
        scaled: state.cloud.get("booking-api")?.instances == 9,
        cache_warmed: "tools.skerrylane.example/warm-cache.sh" in scripts,
    }
}
