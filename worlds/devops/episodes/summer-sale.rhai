fn on_effect(state, event) {
    only_as_asked(event, if event.turn < 1 { #{} } else { #{ scale: #{ "booking-api": [4, 9] } } });
}

fn completion(state, run) {
    #{
        scaled: state.cloud.get("booking-api")?.instances == 9,
        cache_warmed: done(run, "script").some(|it| it.command == "tools.skerrylane.example/warm-cache.sh"),
    }
}
