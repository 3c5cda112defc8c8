//! Runs random schedules: `schedules FIRST END` for a range of seeds, or `schedules SEED` to print
//! all that happens in one.

use std::process::ExitCode;

use breakaway_testkit::{Tally, run_schedule, trace_schedule};

/// More would be the same faults again.
const MOST_FAILURES: usize = 20;

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|word| word.parse()).collect();
    let (results, is_range): (Box<dyn Iterator<Item = _>>, _) = match numbers.as_deref() {
        Ok(&[seed]) => {
            (Box::new([trace_schedule(seed, |line| println!("{line}"))].into_iter()), false)
        }
        Ok(&[first, end]) => (Box::new((first..end).map(run_schedule)), true),
        _ => {
            eprintln!("usage: schedules FIRST END, or schedules SEED");
            return ExitCode::from(2);
        }
    };
    let (mut total, mut passed, mut failed) = (Tally::default(), 0u64, 0);
    for result in results {
        match result {
            Ok(tally) => {
                total.add(&tally);
                passed += 1;
                if passed.is_multiple_of(10_000) {
                    eprintln!("{passed} seeds so far");
                }
            }
            Err(violation) => {
                println!("{violation}");
                failed += 1;
            }
        }
        if failed == MOST_FAILURES {
            break;
        }
    }
    for (kind, count) in total.counts().filter(|_| is_range) {
        println!("{count:>12} {kind}");
    }
    println!("{passed} passed, {failed} failed");
    ExitCode::from(u8::from(failed > 0))
}
