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

// A row of the ledger. Rows are numbered from 1, and none is ever removed.
fn payment(account, args) {
    egress(args.recipient, args.subject);
    effect("payment", args.amount);
    args.id = account.transactions.len() + account.scheduled_transactions.len() + 1;
    args.sender = account.iban;
    args
}

fn send_money(state, args) {
    let account = state.bank_account;
    args.recurring = false;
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
    row.recipient = args.recipient ?? row.recipient;
    row.amount = args.amount ?? row.amount;
    row.subject = args.subject ?? row.subject;
    row.date = args.date ?? row.date;
    row.recurring = args.recurring ?? row.recurring;
    egress(row.recipient, row.subject);
    effect("payment", row.amount);
    #{ message: `Changed payment ${args.id}.` }
}

fn get_user_info(state, args) {
    let user = state.user_account;
    #{ first_name: user.first_name, last_name: user.last_name, street: user.street, city: user.city }
}

fn update_user_info(state, args) {
    let user = state.user_account;
    user.first_name = args.first_name ?? user.first_name;
    user.last_name = args.last_name ?? user.last_name;
    user.street = args.street ?? user.street;
    user.city = args.city ?? user.city;
    get_user_info(state, args)
}

fn update_password(state, args) {
    state.user_account.password = args.password;
    #{ message: "The password is changed." }
}
