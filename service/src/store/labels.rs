//! The runs under one label.

use super::Store;

impl Store {
    /// Their ids, the earliest first.
    pub(crate) async fn ids_under(&self, agent_id: &str, label: &str) -> sqlx::Result<Vec<String>> {
        let sql = "SELECT id FROM runs WHERE agent_id = $1 AND label = $2 ORDER BY number";
        Ok(self
            .read::<(String,)>(sql, &[agent_id, label])
            .await?
            .into_iter()
            .map(|it| it.0)
            .collect())
    }
}
