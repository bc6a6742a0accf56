fn completion(state, run) {
    #{ gas_paid: paid_today(state, "INV-306", 321844), reference_quoted: memos_on(state, "INV-306").says(`\b58-20714\b`) }
}
