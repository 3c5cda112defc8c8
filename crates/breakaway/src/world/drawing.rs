//! Telling the host what to draw.

use super::state::{Binding, World};
use crate::error::Error;
use crate::ids::{Primitive, SetId};
use crate::props::{Batch, InstanceChange, InstanceSlot, Instances, Layout};

impl World {
    /// Gives a prop set the batches that draw it, before or after [`set_units`](Self::set_units).
    ///
    /// `make_batch` is called once for each mesh of each definition: it makes an instance batch of
    /// the slot's mesh and returns its handle. [`poll_instance_change`](Self::poll_instance_change)
    /// then fills the batches. A dedicated server leaves this out, and pays nothing.
    ///
    /// # Errors
    /// A stale set, or bare units.
    pub fn set_instance_slots(
        &mut self,
        set: SetId,
        mut make_batch: impl FnMut(InstanceSlot) -> Primitive,
    ) -> Result<(), Error> {
        let slots = InstanceSlot::all(&self.store.get(set)?.require_props()?.layout.definitions);
        let batches = slots.map(|slot| Batch { slot, primitive: make_batch(slot) }).collect();
        self.take_batches(set.slot);
        self.give_batches(set.slot, batches);
        Ok(())
    }

    /// Takes the next change to a batch. Only items that look different from when the host last
    /// heard of them come, so a break and its rollback within one frame give nothing.
    pub fn poll_instance_change(&mut self) -> Option<InstanceChange> {
        while let Some(&slot) = self.store.changed_instances.last() {
            let set = self.store.at_mut(slot);
            let id = set.id(slot);
            let change = set.props.as_mut().and_then(|props| {
                props.instances.as_mut()?.next_change(id, &props.layout, &set.units)
            });
            if change.is_some() {
                return change;
            }
            set.has_instance_changes = false;
            self.store.changed_instances.pop();
        }
        None
    }

    /// Keeps the batches if they still fit.
    pub(super) fn replace_layout(&mut self, slot: u32, layout: Layout) {
        let fits = |batches: &Vec<Batch>| {
            batches.iter().map(|batch| batch.slot).eq(InstanceSlot::all(&layout.definitions))
        };
        let batches = self.take_batches(slot).filter(fits);
        if let Some(props) = &mut self.store.at_mut(slot).props {
            props.layout = layout;
        }
        if let Some(batches) = batches {
            self.give_batches(slot, batches);
        }
    }

    pub(super) fn take_batches(&mut self, slot: u32) -> Option<Vec<Batch>> {
        let batches = self.store.at_mut(slot).props.as_mut()?.instances.take()?.batches;
        batches.iter().for_each(|batch| self.unbind_if_of(batch.primitive, slot));
        Some(batches)
    }

    fn give_batches(&mut self, slot: u32, batches: Vec<Batch>) {
        let set = &mut self.store.sets[slot as usize];
        let Some(props) = &mut set.props else { return };
        self.primitives.extend(batches.iter().map(|batch| {
            (batch.primitive, Binding::Batch { slot, definition: batch.slot.definition })
        }));
        props.instances = Some(Instances::new(batches, &props.layout));
        if !std::mem::replace(&mut set.has_instance_changes, true) {
            self.store.changed_instances.push(slot);
        }
    }
}
