//! Calling the C functions briefly. Each macro adds the arguments that come last.

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};

use breakaway_c::*;

/// The status and the message.
macro_rules! attempt {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = BkError { status: BK_OK, message: [0; 1020] };
        #[allow(unused_unsafe)]
        let status = unsafe { $function($($argument,)* &mut error) };
        assert_eq!(status, error.status);
        (status, $crate::support::string(error.message.as_ptr()))
    }};
}

macro_rules! ok {
    ($($call:tt)*) => { assert_eq!(attempt!($($call)*), (BK_OK, String::new())) };
}

/// Asserts the status, and that the message has these words.
macro_rules! refused {
    ($function:ident $arguments:tt, $status:expr, $words:expr) => {{
        let (status, message) = attempt!($function $arguments);
        assert!(status == $status && message.contains($words), "{status}: {message}");
    }};
}

macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut value = Default::default();
        ok!($function($($argument,)* &raw mut value));
        value
    }};
}

macro_rules! get_sized {
    ($function:ident($($argument:expr),*)) => {{
        let mut value = Default::default();
        ok!($function($($argument,)* &raw mut value, size_of_val(&value)));
        value
    }};
}

/// A list of at most 256 structs that can grow.
macro_rules! list {
    ($function:ident($($argument:expr),*)) => {{
        let mut items = vec![Default::default(); 256];
        let count = get!($function($($argument,)* items.as_mut_ptr(), size_of_val(&items[0]), 256));
        items.truncate(count);
        items
    }};
}

/// A list of at most 4,096 things that never grow.
macro_rules! fixed_list {
    ($function:ident($($argument:expr),*)) => {{
        let mut items = vec![Default::default(); 4096];
        let count = get!($function($($argument,)* items.as_mut_ptr(), 4096));
        items.truncate(count);
        items
    }};
}

pub const NATIVE: BkAxes = BkAxes {
    x: BK_AXIS_X,
    y: BK_AXIS_Y,
    z: BK_AXIS_Z,
    units_per_metre: 1.0,
    winding: BK_WINDING_ANTICLOCKWISE,
};

pub fn string(text: *const c_char) -> String {
    assert!(!text.is_null());
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

pub fn copied<T: Copy>(items: *const T, count: u32) -> Vec<T> {
    (0..count as usize).map(|index| unsafe { *items.add(index) }).collect()
}

pub fn pose_at(position: [f32; 3]) -> BkPose {
    BkPose { position: position.into(), rotation: BkQuat { w: 1.0, ..Default::default() } }
}

pub fn unit_at(position: [f32; 3]) -> BkUnit {
    let BkPose { position, rotation } = pose_at(position);
    BkUnit {
        placement: BkPlacement { position, rotation, scale: [1.0; 3].into() },
        ..Default::default()
    }
}

/// A metre cube that any body breaks, and that grows back after a second.
pub fn cube() -> BkDefinition {
    BkDefinition {
        name: c"cube".as_ptr(),
        bounds: BkAabb { min: [-0.5, 0.0, -0.5].into(), max: [0.5, 1.0, 0.5].into() },
        has_breaks_at: 1,
        // Any bits but zero are true.
        breaks_from_any_body: 0xdead_be00,
        has_respawn_after: 1,
        respawn_after: 1.0,
        ..get_sized!(bk_default_definition())
    }
}

/// A world with one set, which is destroyed with it.
pub struct Peer {
    pub world: *mut BkWorld,
    pub set: BkSetId,
}

impl Peer {
    pub fn new(role: BkRole, axes: BkAxes) -> Self {
        Self { world: get!(bk_world_create(role, axes)), set: 0 }
    }

    /// With cubes 2 m apart along X.
    pub fn with_cubes(role: BkRole, count: usize) -> Self {
        let mut peer = Self::new(role, NATIVE);
        let definitions = get!(bk_definitions_create(NATIVE));
        ok!(bk_definitions_add(definitions, &cube(), size_of::<BkDefinition>(), null_mut()));
        let units: Vec<_> = (0..count).map(|i| unit_at([2.0 * i as f32, 0.0, 0.0])).collect();
        peer.lay_out(definitions, &units);
        peer
    }

    /// Destroys the definitions.
    pub fn lay_out(&mut self, definitions: *mut BkDefinitions, units: &[BkUnit]) {
        self.set = get!(bk_world_add_prop_set(self.world, c"props".as_ptr(), definitions));
        ok!(bk_definitions_destroy(definitions));
        ok!(bk_world_set_units(
            self.world,
            self.set,
            units.as_ptr(),
            size_of::<BkUnit>(),
            units.len()
        ));
    }

    pub fn break_unit(&self, unit: u32) {
        ok!(bk_world_break_on_authority(
            self.world,
            self.set,
            unit,
            BkImpact::default(),
            null_mut()
        ));
    }

    pub fn damaged(&self) -> Vec<u32> {
        fixed_list!(bk_world_damaged_units(self.world, self.set))
    }

    pub fn events(&self) -> Vec<BkEvent> {
        list!(bk_world_poll_events(self.world))
    }

    /// Runs these sixtieths of a second as client 1 of a Rust authority.
    pub fn follow(&self, authority: &mut breakaway::World, frames: std::ops::Range<u32>) {
        let client = breakaway::Peer::Client(breakaway::ClientId(1));
        for now in frames.map(|frame| f64::from(frame) / 60.0) {
            ok!(bk_world_update(self.world, now, null(), 0));
            while let bytes @ [_, ..] = &fixed_list!(bk_world_poll_datagram(self.world, &mut 0))[..]
            {
                authority.handle_datagram(client, bytes).unwrap();
            }
            authority.update(now);
            while let Some((_, bytes)) = authority.poll_datagram() {
                ok!(bk_world_handle_datagram(self.world, 0, bytes.as_ptr(), bytes.len()));
            }
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        unsafe { bk_world_destroy(self.world, null_mut()) };
    }
}
