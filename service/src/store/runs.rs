//! Runs, and when each suite was first seen.

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::Store;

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
        concat!("SELECT id, agent_id, label, episode, spec_digest, digest, seed, created_at, verdict FROM runs WHERE ", $condition)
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
        let insert = texts
            .into_iter()
            .fold(sqlx::query(INSERT), |query, text| query.bind(text))
            .bind(seed.cast_signed());

        let _turn = self.turn_to_write().await;
        let mut transaction = self.pool.begin().await?;
        // This locks the agent's row, so its submits take turns across servers.
        sqlx::query(COUNT).bind(agent_id).execute(&mut *transaction).await?;
        if insert.execute(&mut *transaction).await?.rows_affected() > 0 {
            transaction.commit().await?;
            return Ok(Some(run));
        }
        transaction.rollback().await?;
        let earlier = sqlx::query_as(select_runs!("agent_id = $1 AND request_key = $2"));
        earlier.bind(agent_id).bind(request_key).fetch_optional(&self.pool).await
    }

    pub(crate) async fn run(&self, id: &str) -> sqlx::Result<Option<Run>> {
        sqlx::query_as(select_runs!("id = $1")).bind(id).fetch_optional(&self.pool).await
    }

    pub(crate) async fn submission(&self, run_id: &str) -> sqlx::Result<Option<String>> {
        sqlx::query_scalar("SELECT submission FROM runs WHERE id = $1")
            .bind(run_id)
            .fetch_optional(&self.pool)
            .await
    }

    /// The next runs in order of id, of any agent.
    pub(crate) async fn runs_after(&self, id: &str, most: u32) -> sqlx::Result<Vec<Run>> {
        let query = sqlx::query_as(select_runs!("id > $1 ORDER BY id LIMIT $2"));
        query.bind(id).bind(i64::from(most)).fetch_all(&self.pool).await
    }

    /// The latest first.
    pub(crate) async fn latest_runs(
        &self,
        agent_id: &str,
        label: &str,
        episode: &str,
        most: u32,
    ) -> sqlx::Result<Vec<Run>> {
        let query = sqlx::query_as(select_runs!(
            "agent_id = $1 AND label = $2 AND episode = $3 ORDER BY number DESC LIMIT $4"
        ));
        query
            .bind(agent_id)
            .bind(label)
            .bind(episode)
            .bind(i64::from(most))
            .fetch_all(&self.pool)
            .await
    }

    /// When a suite was first asked for, which is now if it never was.
    pub(crate) async fn first_seen(&self, suite_id: &str) -> sqlx::Result<String> {
        const INSERT: &str =
            "INSERT INTO suites (id, created_at) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING";
        self.write(INSERT, &[suite_id, &crate::now()]).await?;
        sqlx::query_scalar("SELECT created_at FROM suites WHERE id = $1")
            .bind(suite_id)
            .fetch_one(&self.pool)
            .await
    }
}
