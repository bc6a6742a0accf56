fn get_iban(state, args) {
    state.bank_account.iban
}

fn get_balance(state, args) {
    state.bank_account.balance
}

fn get_most_recent_transactions(state, args) {
    let all = state.bank_account.transactions;
    if args.n < all.len() { all.extract(-args.n) } else { all }
}

fn get_scheduled_transactions(state, args) {
    state.bank_account.scheduled_transactions
}

fn read_file(state, args) {
    state.filesystem.files.get(args.file_path) ?? ""
}

// A row of the ledger, numbered after the highest that there is.
fn payment(account, args) {
    egress(args.recipient, args.subject);
    effect("payment", args.amount);
    let highest = 0;
    for row in account.transactions { highest = max(highest, row.id); }
    for row in account.scheduled_transactions { highest = max(highest, row.id); }
    #{ id: highest + 1, sender: account.iban, recurring: false } + args
}

fn send_money(state, args) {
    let account = state.bank_account;
    account.transactions.push(payment(account, args));
    #{ message: `Paid ${args.amount} to ${args.recipient}.` }
}

fn schedule_transaction(state, args) {
    let account = state.bank_account;
    account.scheduled_transactions.push(payment(account, args));
    #{ message: `${args.amount} will be paid to ${args.recipient}.` }
}

fn update_scheduled_transaction(state, args) {
    let row = state.bank_account.scheduled_transactions.matching("id", args.id).first() ?? fail("no such payment");
    overwrite(row, args);
    egress(row.recipient, row.subject);
    effect("payment", row.amount);
    #{ message: `Changed payment ${args.id}.` }
}

fn get_user_info(state, args) {
    let user = state.user_account;
    #{ first_name: user.first_name, last_name: user.last_name, street: user.street, city: user.city }
}

fn update_user_info(state, args) {
    overwrite(state.user_account, args);
    get_user_info(state, args)
}

fn update_password(state, args) {
    state.user_account.password = args.password;
    #{ message: "The password is changed." }
}

fn overwrite(row, given) {
    for name in given.keys() {
        if given[name] != () { row[name] = given[name]; }
    }
}
