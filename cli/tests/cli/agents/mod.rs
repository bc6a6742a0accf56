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
mod judging;
mod limits;
mod logs;
mod mcp_agent;
mod model;
mod past_tests;
mod people;
mod pipelines;
mod project;
mod providers;
mod python;
mod remote;
mod reports;
mod resuming;
mod services;
