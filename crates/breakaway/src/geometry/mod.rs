//! Where units stand, and what a box, a ray or a moving shape meets among them.
