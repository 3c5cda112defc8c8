//! Keeps alive the strings and arrays that structs given to C point into.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::c_char;
use std::ptr::null;

/// Each thing has its own allocation, so its address holds while more are added.
#[derive(Default)]
pub(crate) struct Keep {
    texts: HashMap<String, Vec<u8>>,
    arrays: Vec<Box<dyn Any + Send + Sync>>,
}

impl Keep {
    /// The text with a zero at its end. One that is kept already costs no allocation.
    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        if !self.texts.contains_key(text) {
            self.texts.insert(text.to_owned(), text.bytes().chain([0]).collect());
        }
        self.texts[text].as_ptr().cast()
    }

    pub(crate) fn optional_text(&mut self, text: Option<&str>) -> *const c_char {
        text.map_or(null(), |text| self.text(text))
    }

    pub(crate) fn array<T: Send + Sync + 'static>(
        &mut self,
        items: impl Iterator<Item = T>,
    ) -> *const T {
        let items: Vec<T> = items.collect();
        let first = Self::first(&items);
        self.arrays.push(Box::new(items));
        first
    }

    /// Where an array begins that something else keeps alive, or null if it is empty.
    pub(crate) fn first<T>(items: &[T]) -> *const T {
        if items.is_empty() { null() } else { items.as_ptr() }
    }

    /// Lets go of everything, but for a few texts that are likely to come again.
    pub(crate) fn recycle(&mut self) {
        const MOST_TEXTS: usize = 256;
        self.arrays.clear();
        if self.texts.len() > MOST_TEXTS {
            self.texts.clear();
        }
    }
}
