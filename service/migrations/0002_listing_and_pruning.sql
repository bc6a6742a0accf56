-- For listing an agent's runs by page.
CREATE INDEX runs_by_agent ON runs (agent_id, number);

-- For pruning.
CREATE INDEX runs_by_age ON runs (created_at);
