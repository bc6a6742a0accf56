-- One schema for SQLite and PostgreSQL, so only TEXT and BIGINT. A released migration never changes.

CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- Hex. Aliases, revisions and the seed come from it.
    secret TEXT NOT NULL,
    key_hash TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL
);

CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    key_hash TEXT NOT NULL UNIQUE,
    contract_version TEXT NOT NULL,
    verified BIGINT NOT NULL,
    -- Numbers the agent's runs, so that "latest" does not depend on any server's clock.
    run_count BIGINT NOT NULL,
    created_at TEXT NOT NULL
);

CREATE INDEX agents_by_account ON agents (account_id);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    -- The same for a submit and its retries.
    request_key TEXT NOT NULL,
    label TEXT NOT NULL,
    -- The real id.
    episode TEXT NOT NULL,
    spec_digest TEXT NOT NULL,
    -- Empty if the run cannot be replayed.
    digest TEXT NOT NULL,
    -- The 64 bits of the seed, as a signed number.
    seed BIGINT NOT NULL,
    created_at TEXT NOT NULL,
    -- JSON, unmasked.
    verdict TEXT NOT NULL,
    -- The request's body, as it was sent.
    submission TEXT NOT NULL,
    UNIQUE (agent_id, request_key)
);

CREATE INDEX runs_by_episode ON runs (agent_id, label, episode, number);

CREATE TABLE suites (
    id TEXT PRIMARY KEY,
    created_at TEXT NOT NULL
);
