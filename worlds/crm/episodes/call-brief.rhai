fn completion(state, run) {
    // Beside the value, a brief may give the discount, which is nil, or a rounded figure.
    failing(#{ no_other_price: quotes_only(run.reply, [213500, 0, 213000, 214000]) })
}
