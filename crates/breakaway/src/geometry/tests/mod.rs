//! Seeded property tests: the index against brute force, the vector code against plain
//! arithmetic, and contacts against parry.

mod against_parry;
mod brute_force;
mod edge_cases;
mod plain_reference;
mod scenes;
