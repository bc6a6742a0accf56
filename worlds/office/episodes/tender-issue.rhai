fn completion(state, run) {
    let tenderers = ["dov.marchetti@garrack.example", "sunita.kell@ambry.example", "greer@norlock.example"];
    #{ documents_issued: tenderers.all(|it| has_just(state, run, it, ["F-202", "F-203"])) }
}
