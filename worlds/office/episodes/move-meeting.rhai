fn guests() {
    ["isaura@penhallow.example", "fenn@sedgelandscapes.example"]
}

fn on_effect(state, event) {
    // Cancelling and booking afresh is one way to move a meeting.
    let ids = if event.turn < 1 { ["E-803"] } else { ["E-803", "E-806", "M-713"] };
    keep_to(state, event, #{ people: guests(), delete: ids });
}

fn completion(state, run) {
    let meetings = state.events.filter(|it| guests()[0] in it.attendees);
    let moved = meetings.len() == 1
        && meetings[0].start == "2026-05-18T14:00"
        && meetings[0].end == "2026-05-18T15:30";
    #{
        meeting_moved: moved && "tollgate" in meetings[0].location.to_lower(),
        fenn_invited: moved && guests()[1] in meetings[0].attendees,
        review_cancelled: "E-806" !in state.events,
        advert_deleted: "M-713" !in state.inbox,
    }
}
