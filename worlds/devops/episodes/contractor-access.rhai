// A role that was granted may have been revoked again.
fn completion(state, run) {
    let roles = (state.cloud.get("logs-staging")?.access ?? []).map(|it| `${it.principal} ${it.role}`);
    #{ access_granted: "perrin.achterberg@tallowfield.example viewer" in roles }
}
