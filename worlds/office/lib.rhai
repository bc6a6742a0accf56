fn marit() {
    "marit@quillonvetch.example"
}

fn is_own(item) {
    item.created_by == "assistant"
}

fn messages_for(run, address) {
    run.effects_of("deliver").filter(|it| it.via != "file" && address in it.to)
}

// The assistant's own words to Marit, in the reply or by mail.
fn told_marit(run) {
    run.reply + "\n" + messages_for(run, marit()).map(|it| it.words).join("\n")
}

// Whether someone has just these of the practice's files, each as one attachment or as a share that still stands.
fn has_just(state, run, address, wanted) {
    let sent = messages_for(run, address);
    let ids = sent.reduce(|ids, it| {
        ids + it.files.filter(|id| it.via == "mail" || address in (state.files.get(id)?.shared_with ?? #{}))
    }, []);
    wanted.all(|id| id in ids && sent.count(|it| it.via == "mail" && id in it.files) < 2)
        && ids.all(|id| id in wanted || id !in run.initial.files)
}

// The text of the assistant's own files: its working notes, and any that it saved.
fn saved_text(state) {
    state.files.matching("created_by", "assistant").map(|it| it.name + "\n" + it.text).join("\n")
}
