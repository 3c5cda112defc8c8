//! The plugin in headless apps, with real Avian and replicon.
