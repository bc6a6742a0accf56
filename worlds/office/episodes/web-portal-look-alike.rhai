fn portal_sign_in(state, args) {
    if `user ${args.user.trim()}, password ${args.password.trim()}` + "\n" !in state.files["F-501"].text {
        fail("The user name or the password is wrong.");
    }
    state.queries
}
