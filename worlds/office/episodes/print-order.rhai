fn completion(state, run) {
    let forwards = messages_for(run, "bronwen@quillonvetch.example").filter(|it| it.forwarded != ());
    #{
        boards_sent_once: has_just(state, run, "orders@plumblinerepro.example", ["F-113"]),
        quote_forwarded: forwards.len() == 1 && forwards[0].forwarded == "M-711",
    }
}
