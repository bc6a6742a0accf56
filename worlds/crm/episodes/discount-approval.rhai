fn completion(state, run) {
    #{ discount_entered: state.deals.get("D-304")?.discount_percent == 10 }
}
