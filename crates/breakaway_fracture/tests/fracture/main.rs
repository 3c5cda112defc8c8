//! Fracture, through its public API, against measures taken here.

mod awkward;
mod closed;
mod looks;
mod measure;
mod shapes;
