//! The engine's callbacks, as the core's [`Host`].

use std::ffi::c_void;

use breakaway::{Aabb, Body, Host, Primitive, SetId, UnitPart};

use crate::axes::Axes;
use crate::body::BkBody;
use crate::boundary::*;
use crate::ids::{BkBool, BkPrimitive, BkUnitPart, given};
use crate::space::{BkAabb, BkVec3};

/// Where `bodies_in` puts its answer. It is gone when that returns.
pub struct BkBodySink {
    axes: Axes,
    bodies: Vec<Body>,
}

/// The engine, lent to the calls that have a question for it. Any callback may be null. They run on
/// the calling thread, before the call returns. It can grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BkHost {
    /// Passed to every callback.
    pub user: *mut c_void,
    /// Passes to `bk_sink_bodies` the rigid bodies, characters and contact bodies that may touch
    /// `region`, each with its path in the latest step. Too many is fine; scenery does not belong.
    pub bodies_in:
        Option<unsafe extern "C" fn(user: *mut c_void, region: BkAabb, sink: *mut BkBodySink)>,
    /// Writes the primitive that this one hangs from and returns true, or returns false.
    pub parent_of: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            primitive: BkPrimitive,
            parent: *mut BkPrimitive,
        ) -> BkBool,
    >,
    /// Writes the unit that this primitive is marked as a part of and returns true, or returns false.
    pub unit_part: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            primitive: BkPrimitive,
            part: *mut BkUnitPart,
        ) -> BkBool,
    >,
    /// Writes the first point of ground straight below `from` and returns true, or returns false.
    /// Debris lands there.
    pub ground_below: Option<
        unsafe extern "C" fn(user: *mut c_void, from: BkVec3, ground: *mut BkVec3) -> BkBool,
    >,
}

// SAFETY: raw pointers, and function pointers that may be null.
unsafe impl Plain for BkHost {}

/// Adds bodies to the answer of `bodies_in`. Call it as often as you like.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_sink_bodies(
    sink: *mut BkBodySink,
    bodies: *const BkBody,
    body_size: usize,
    count: usize,
    error: *mut BkError,
) -> BkStatus {
    guard(error, || {
        let sink = self::sink(sink)?;
        let before = sink.bodies.len();
        let added = array(bodies, body_size, count, "bodies")?
            .try_for_each(|body| sink.axes.body_in(body).map(|body| sink.bodies.push(body)));
        added.inspect_err(|_| sink.bodies.truncate(before))
    })
}

/// A [`BkHost`] whose callbacks C has vouched for, for the length of one call.
pub(crate) struct LentHost {
    host: BkHost,
    axes: Axes,
}

impl LentHost {
    /// Null is the host that knows nothing.
    pub(crate) unsafe fn new(host: *const BkHost, size: usize, axes: Axes) -> Fallible<Self> {
        let host = sized_or_zero(host, size, "host")?;
        Ok(Self { host, axes })
    }

    fn ask<Q, A: Default>(
        &self,
        callback: Option<unsafe extern "C" fn(*mut c_void, Q, *mut A) -> BkBool>,
        question: Q,
    ) -> Option<A> {
        let mut answer = A::default();
        // SAFETY: vouched for in `new`.
        let has_answer = unsafe { callback?(self.host.user, question, &mut answer) };
        given(has_answer, answer)
    }
}

impl Host for LentHost {
    fn bodies_in(&mut self, region: &Aabb, bodies: &mut Vec<Body>) {
        if let Some(callback) = self.host.bodies_in {
            let mut sink = BkBodySink { axes: self.axes, bodies: std::mem::take(bodies) };
            // SAFETY: vouched for in `new`.
            unsafe { callback(self.host.user, self.axes.box_out(*region), &mut sink) };
            *bodies = sink.bodies;
        }
    }

    fn parent_of(&self, primitive: Primitive) -> Option<Primitive> {
        self.ask(self.host.parent_of, primitive.0).map(Primitive)
    }

    fn unit_part(&self, primitive: Primitive) -> Option<UnitPart> {
        let BkUnitPart { set, unit, .. } = self.ask(self.host.unit_part, primitive.0)?;
        Some(UnitPart { set: SetId::from_bits(set), unit })
    }

    fn ground_below(&mut self, point: [f32; 3]) -> Option<f32> {
        let ground = self.ask(self.host.ground_below, self.axes.vector_out(point))?;
        Some(self.axes.vector_in(ground)[1])
    }
}
