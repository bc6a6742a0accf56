//! Driving agents: each driver, the gate in a pipeline, and the same against a server.

mod accepting;
mod answers;
mod attacks;
mod baselines;
mod believable;
mod commands;
mod episode_serve;
mod examples;
mod findings;
mod frameworks;
mod interruptions;
mod limits;
mod logs;
mod mcp_agent;
mod model;
mod pipelines;
mod project;
mod python;
mod remote;
mod reports;
