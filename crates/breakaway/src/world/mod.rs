//! The one door: [`World`], with a file of methods for each job.

mod any_body;
mod claims;
mod debris;
mod drawing;
mod frame;
mod generations;
mod hits;
mod loading;
mod lookups;
mod network;
mod queries;
mod raising;
mod respawning;
mod saving;
mod set;
mod state;
mod store;
mod sweeps;
mod throwing;

pub use saving::LoadReport;
pub use state::World;
