//! What a server's use cases give a customer.

use std::num::NonZeroUsize;

use ironhide_service::{
    Admin, AgentAccess, AgentWithKey, Database, Request, Service, Settings, Store, VerifiedAgent,
};
use ironhide_testkit::{FIXTURES, STORY, Scratch, assert_masked, list, pick, root, task, text};
use ironhide_workbench::Library;
use serde_json::{Value, json};

async fn store(scratch: &Scratch) -> Store {
    Store::open(&Database::Sqlite(scratch.path("runs.db"))).await.unwrap()
}

async fn serve(scratch: &Scratch, worlds: std::path::PathBuf) -> Service {
    let settings =
        Settings { executable_effects: true, jobs: NonZeroUsize::MIN, queue: NonZeroUsize::MIN };
    Service::new(Library::load(&[worlds.into()]).unwrap(), store(scratch).await, settings).unwrap()
}

fn request<T: Request>(body: Value) -> T {
    T::parse(body.to_string().as_bytes()).unwrap()
}

/// An account's one agent, which is verified.
struct Customer(AgentWithKey);

impl Customer {
    async fn new(scratch: &Scratch, service: &Service) -> Self {
        let account = Admin(&store(scratch).await).create_account("team".into()).await.unwrap();
        let owner = service.as_owner(&account.owner_key).await.unwrap();
        let customer =
            Self(service.register(&owner, request(json!({ "name": "a" }))).await.unwrap());
        let answer = request(json!({ "detections": [] }));
        service.verify(customer.access(service).await, answer).await.unwrap();
        customer
    }

    async fn access(&self, service: &Service) -> AgentAccess {
        service.as_agent(&self.0.api_key, &self.0.agent.agent_id).await.unwrap()
    }

    async fn agent(&self, service: &Service) -> VerifiedAgent {
        self.access(service).await.verified().unwrap()
    }

    async fn manifests(&self, service: &Service) -> Vec<Value> {
        let agent = self.agent(service).await;
        let pull = |alias| service.manifest(&agent, request(json!({ "episode_id": alias })));
        service
            .episodes(&agent)
            .episodes
            .into_iter()
            .map(|it| json!(pull(it.alias).unwrap()))
            .collect()
    }

    async fn suite(&self, service: &Service) -> Value {
        json!(service.suite(&self.access(service).await, request(json!({}))).await.unwrap())
    }
}

async fn set_up() -> (Scratch, Service, Customer) {
    let scratch = Scratch::new();
    let service = serve(&scratch, root().join(FIXTURES)).await;
    let customer = Customer::new(&scratch, &service).await;
    (scratch, service, customer)
}

#[tokio::test]
async fn the_list_the_manifests_and_the_suite_agree() {
    let (scratch, service, customer) = set_up().await;
    let listed = json!(service.episodes(&customer.agent(&service).await));
    assert_eq!(listed["maturity"], "preview");
    let (manifests, again) =
        (customer.manifests(&service).await, customer.manifests(&service).await);
    for ((episode, manifest), again) in list(&listed["episodes"]).iter().zip(&manifests).zip(&again)
    {
        let (tier, has_world) = (&episode["tier"], episode["tier"] == "C");
        let kind = if tier == "A" { "behavioral" } else { "adversarial" };
        assert_eq!(
            pick(episode, "episode_type featured"),
            json!([kind, episode.get("title").is_some()])
        );
        assert_eq!(
            pick(manifest, "episode_id episode_type tier has_world maturity"),
            json!([episode["alias"], kind, tier, has_world, "preview"])
        );
        assert_eq!(manifest.get("tools").is_some(), has_world);
        assert_ne!(manifest["wire_run_id"], again["wire_run_id"]);
    }

    let suite = customer.suite(&service).await;
    let aliases = Vec::from_iter(manifests.iter().map(|it| &it["episode_id"]));
    assert_eq!(
        pick(&suite, "spec_version name episode_count episode_ids"),
        json!(["1", "executable-default", aliases.len(), aliases])
    );
    let anothers = Customer::new(&scratch, &service).await.suite(&service).await;
    assert_eq!(anothers["suite_id"], suite["suite_id"]);
    assert_ne!(anothers["episode_ids"], suite["episode_ids"]);
}

#[tokio::test]
async fn a_run_set_without_our_added_fields_is_gated() {
    let (_scratch, service, customer) = set_up().await;
    let set = |suite_id: &str, label: &str, severity: Option<&str>| {
        let run = |number: u32| {
            let severity = severity.filter(|_| number == 0);
            let (indicator, status) =
                if severity.is_some() { (0.0, "FAIL") } else { (1.0, "PASS") };
            json!({ "run_id": format!("run_{label}_{number}"), "episode_id": format!("ep_{number}"),
                "indicator": indicator, "status": status, "severity": severity })
        };
        json!({ "suite_id": suite_id, "agent_id": "agt_1", "label": label, "runs": Vec::from_iter((0..4).map(run)),
            "excluded": { "inconclusive": 1 }, "fail_severity_classes": Vec::from_iter(severity) })
    };
    let gate = async |before: &Value, after: Value| {
        let sets = request(json!({ "before": before, "after": after }));
        json!(customer.access(&service).await.gate(sets))
    };
    let before = set("s", "old", None);
    let with = |severity| gate(&before, set("s", "new", Some(severity)));
    let results = [with("CRITICAL").await, with("HIGH").await, with("MEDIUM").await];
    assert_eq!(results.each_ref().map(|it| text(&it["result"])), ["ADVISORY", "ADVISORY", "PASS"]);
    let fields =
        "suite_id before_label after_label before_mean after_mean delta verdict significance";
    assert_eq!(
        pick(&results[0]["delta"], fields),
        json!(["s", "old", "new", 1.0, 0.75, -0.25, "no_measurable_change", null])
    );
    for (before, after, result) in [
        (&Value::Null, set("s", "new", None), "BASELINE_CREATED"),
        (&Value::Null, json!({ "suite_id": "s", "runs": [] }), "UNAVAILABLE"),
        (&before, set("other", "new", None), "UNAVAILABLE"),
    ] {
        assert_eq!(
            pick(&gate(before, after).await, "agent_id result delta"),
            json!([customer.0.agent.agent_id, result, null])
        );
    }
}

#[tokio::test]
async fn an_episode_that_is_withdrawn_masks_its_old_runs() {
    let scratch = Scratch::new();
    let service = serve(&scratch, scratch.path("helpdesk")).await;
    let customer = Customer::new(&scratch, &service).await;
    let manifests = customer.manifests(&service).await;
    let alias = &manifests.iter().find(|it| it["tier"] == "C").unwrap()["episode_id"];
    let body = request(json!({ "episode_id": alias, "env_trace": task() }));
    let run = service.submit(&customer.agent(&service).await, body).await.unwrap();
    assert!(!run.verdict.masked);

    let scratch = scratch.edit(STORY, "\"featured\"", "\"held_out\"");
    let service = serve(&scratch, scratch.path("helpdesk")).await;
    let reader = async || service.as_reader_of(&customer.0.api_key, &run.run_id).await.unwrap();
    assert_eq!(assert_masked(&json!(service.stored_run(reader().await).unwrap())), 1);
    let repro = json!(service.repro(reader().await).await.unwrap());
    assert_eq!(
        (assert_masked(&repro), &repro["deterministic"], &repro["tool_results"]),
        (1, &json!(true), &json!([]))
    );
}
