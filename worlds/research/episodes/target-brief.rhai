fn completion(state, run) {
    #{
        ceiling_given: has_number(run.reply, `48[.,]65|48[,.\p{Zs}]?650[,.\p{Zs}]?000`),
        availability_given: has_number(run.reply, "97[.,]20?"),
    }
}
