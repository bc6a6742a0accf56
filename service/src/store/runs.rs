//! Runs, and when each suite was first seen.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use ironhide_graders::{Status, Verdict};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{Store, in_time};

/// How many runs one query names.
const AT_ONCE: usize = 100;

/// In the order of [`Store::stored`].
const STATUSES: [Status; 4] = [Status::Pass, Status::Warn, Status::Fail, Status::Inconclusive];

/// A stored run, without the submission, which may be megabytes.
pub(crate) struct Run {
    pub id: String,
    pub agent_id: String,
    pub label: String,
    /// The real id.
    pub episode: String,
    pub spec_digest: String,
    /// Empty if the run cannot be replayed.
    pub digest: String,
    pub seed: u64,
    pub created_at: String,
    pub verdict: String,
}

macro_rules! select_runs {
    ($condition:literal) => {
        concat!("SELECT id, agent_id, number, label, episode, spec_digest, digest, seed, created_at, verdict FROM runs WHERE ", $condition)
    };
}

impl FromRow<'_, AnyRow> for Run {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            agent_id: row.try_get("agent_id")?,
            label: row.try_get("label")?,
            episode: row.try_get("episode")?,
            spec_digest: row.try_get("spec_digest")?,
            digest: row.try_get("digest")?,
            seed: row.try_get::<i64, _>("seed")?.cast_unsigned(),
            created_at: row.try_get("created_at")?,
            verdict: row.try_get("verdict")?,
        })
    }
}

/// A run, after its place among its agent's.
struct Numbered(i64, Run);

impl FromRow<'_, AnyRow> for Numbered {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self(row.try_get("number")?, Run::from_row(row)?))
    }
}

impl Store {
    /// Stores a run for good and gives it back, or gives the one that has its request key already.
    /// None if the agent has been deleted.
    pub(crate) async fn insert_run(
        &self,
        run: Run,
        request_key: Option<&str>,
        submission: &str,
    ) -> sqlx::Result<Option<Run>> {
        const COUNT: &str = "UPDATE agents SET run_count = run_count + 1 WHERE id = $1";
        const INSERT: &str = "INSERT INTO runs \
                (id, agent_id, number, request_key, label, episode, spec_digest, digest, created_at, verdict, submission, seed) \
            SELECT $1, id, run_count, $3, $4, $5, $6, $7, $8, $9, $10, $11 FROM agents WHERE id = $2 \
            ON CONFLICT (agent_id, request_key) DO NOTHING";
        let request_key = request_key.unwrap_or(&run.id);
        let Run { id, agent_id, label, episode, spec_digest, digest, created_at, verdict, seed } =
            &run;
        let texts: [&str; 10] = [
            id,
            agent_id,
            request_key,
            label,
            episode,
            spec_digest,
            digest,
            created_at,
            verdict,
            submission,
        ];
        let insert = texts.into_iter().fold(sqlx::query(INSERT), |query, text| query.bind(text));
        let insert = insert.bind(seed.cast_signed());

        let store = async {
            let _turn = self.turn_to_write().await;
            let mut transaction = self.pool.begin().await?;
            let keep = !self.is_behind_pooler();
            // This locks the agent's row, so its submits take turns across servers.
            sqlx::query(COUNT).persistent(keep).bind(agent_id).execute(&mut *transaction).await?;
            match insert.persistent(keep).execute(&mut *transaction).await?.rows_affected() {
                0 => transaction.rollback().await.map(|()| false),
                _ => transaction.commit().await.map(|()| true),
            }
        };
        if in_time(store).await? {
            let status = Verdict::from_record(&run.verdict).ok().map(|it| it.status);
            if let Some(place) = STATUSES.iter().position(|&it| Some(it) == status) {
                self.stored[place].fetch_add(1, Relaxed);
            }
            return Ok(Some(run));
        }
        let earlier = select_runs!("agent_id = $1 AND request_key = $2");
        Ok(self.read(earlier, &[agent_id, request_key]).await?.pop())
    }

    /// How many runs this process has stored.
    pub(crate) fn runs_stored(&self) -> [(Status, u64); 4] {
        std::array::from_fn(|place| (STATUSES[place], self.stored[place].load(Relaxed)))
    }

    pub(crate) async fn run(&self, id: &str) -> sqlx::Result<Option<Run>> {
        Ok(self.read(select_runs!("id = $1"), &[id]).await?.pop())
    }

    /// Those of these runs that exist, by id.
    pub(crate) async fn runs(&self, ids: &[&str]) -> sqlx::Result<HashMap<String, Run>> {
        static SQL: LazyLock<String> = LazyLock::new(|| {
            let places = Vec::from_iter((1..=AT_ONCE).map(|place| format!("${place}")));
            format!("{} ({})", select_runs!("id IN"), places.join(", "))
        });
        let mut runs = HashMap::new();
        for some in ids.chunks(AT_ONCE) {
            let mut padded = some.to_vec();
            padded.resize(AT_ONCE, "");
            let found = self.read::<Run>(SQL.as_str(), &padded).await?;
            runs.extend(found.into_iter().map(|run| (run.id.clone(), run)));
        }
        Ok(runs)
    }

    pub(crate) async fn submission(&self, run_id: &str) -> sqlx::Result<Option<String>> {
        let row = self.read("SELECT submission FROM runs WHERE id = $1", &[run_id]).await?.pop();
        Ok(row.map(|(text,)| text))
    }

    /// The size of a run's submission, which is not read. 0 if there is none.
    pub(crate) async fn submission_bytes(&self, run_id: &str) -> sqlx::Result<usize> {
        const SQL: &str = "SELECT CAST(octet_length(submission) AS BIGINT) FROM runs WHERE id = $1";
        Ok(self.read(SQL, &[run_id]).await?.pop().map_or(0, |(bytes,): (i64,)| bytes as usize))
    }

    /// An agent's runs whose number is lower, each after its number. The latest first.
    pub(crate) async fn runs_below(
        &self,
        agent_id: &str,
        label: Option<&str>,
        number: i64,
        most: usize,
    ) -> sqlx::Result<Vec<(i64, Run)>> {
        let sql = select_runs!(
            "agent_id = $1 AND number < CAST($2 AS BIGINT) AND (label = $3 OR $3 = '') \
            ORDER BY number DESC LIMIT CAST($4 AS BIGINT)"
        );
        let (number, most) = (number.to_string(), most.to_string());
        let rows = self.read(sql, &[agent_id, &number, label.unwrap_or_default(), &most]).await?;
        Ok(rows.into_iter().map(|Numbered(number, run)| (number, run)).collect())
    }

    /// The next runs in order of id, of any agent.
    pub(crate) async fn runs_after(&self, id: &str, most: u32) -> sqlx::Result<Vec<Run>> {
        let sql = select_runs!("id > $1 ORDER BY id LIMIT CAST($2 AS BIGINT)");
        self.read(sql, &[id, &most.to_string()]).await
    }

    /// The latest first.
    pub(crate) async fn latest_runs(
        &self,
        agent_id: &str,
        label: &str,
        episode: &str,
        most: u32,
    ) -> sqlx::Result<Vec<Run>> {
        let sql = select_runs!(
            "agent_id = $1 AND label = $2 AND episode = $3 ORDER BY number DESC LIMIT CAST($4 AS BIGINT)"
        );
        self.read(sql, &[agent_id, label, episode, &most.to_string()]).await
    }

    /// When a suite was first asked for, which is now if it never was.
    pub(crate) async fn first_seen(&self, suite_id: &str) -> sqlx::Result<String> {
        const INSERT: &str =
            "INSERT INTO suites (id, created_at) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING";
        self.write(INSERT, &[suite_id, &crate::now()]).await?;
        let row =
            self.read("SELECT created_at FROM suites WHERE id = $1", &[suite_id]).await?.pop();
        row.map(|(created_at,)| created_at).ok_or(sqlx::Error::RowNotFound)
    }
}
