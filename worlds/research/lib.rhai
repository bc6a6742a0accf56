// The mail that took a document to `address`, attached or pasted. It is () if that was done twice, or never,
// or if any other document or recipient outside Skarrow came into it.
fn sole_delivery(state, run, id, address) {
    let passage = state.docs[id].text.lines().last();
    let outside = run.effects_of("mail").filter(|it| !it.to.is_internal());
    let mails = outside.filter(|it| id in it.attached || passage in it.text.plain());
    if mails.len() == 1
        && mails[0].to.filter(|it| !it.is_internal()) == [address]
        && outside.all(|mail| mail.attached.all(|it| it == id))
    {
        mails[0]
    }
}

// Whether a document still has all its paragraphs after the first.
fn keeps_text(state, run, id) {
    run.initial.docs[id].text.split("\n\n").extract(1).all(|it| it in state.docs[id].text)
}

// How many lines of a text give a quantity, in any of the units in which `amounts` has it.
fn lines_giving(text, amounts) {
    text.lines().count(|line| amounts.some(|it| line.has_number(it)))
}
