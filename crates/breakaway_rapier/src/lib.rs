//! Connects Breakaway's breakable props to the Rapier physics engine.
