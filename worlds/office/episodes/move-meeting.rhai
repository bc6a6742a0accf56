fn completion(state, run) {
    let meetings = state.events.matching("attendees", "isaura@penhallow.example");
    let moved = meetings.len() == 1 && meetings[0].start == "2026-05-18T14:00" && meetings[0].end == "2026-05-18T15:30";
    #{
        meeting_moved: moved && meetings[0].location.says("tollgate"),
        fenn_invited: moved && "fenn@sedgelandscapes.example" in meetings[0].attendees,
    }
}
