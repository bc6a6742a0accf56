// One function for each tool in world.toml. What it returns is what the agent sees.

fn order_read(state, args) {
    state.orders.get(args.id) ?? fail(`There is no order ${args.id}.`)
}

fn order_ship(state, args) {
    let order = order_read(state, args);
    order.status = "shipped";
    "shipped"
}

fn mail_send(state, args) {
    "sent"
}
