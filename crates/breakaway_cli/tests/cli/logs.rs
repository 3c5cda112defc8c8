//! Reading a playtest's output as a script would, with none of the program's own code.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::Folder;

pub struct Log(pub Vec<Value>);

/// A summary, and its logs from the folder `logs`.
pub struct Played {
    pub summary: Value,
    pub authority: Log,
    pub clients: Vec<Log>,
}

impl Played {
    /// Runs a playtest that must pass, and sees for itself that all logs end at the same levels.
    #[track_caller]
    pub fn passing(folder: &Folder, arguments: &str) -> Self {
        let run = folder.run(&format!("playtest --json --log logs {arguments}"));
        assert_eq!(run.code, 0, "{run:?}");
        let summary: Value = serde_json::from_str(&run.stdout).unwrap();
        let clients = 0..summary["options"]["clients"].as_u64().unwrap();
        let clients: Vec<_> = clients.map(|n| Log::of(folder, &format!("client-{n}"))).collect();
        let authority = Log::of(folder, "authority");
        for client in &clients {
            assert_eq!(client.damaged_at_the_end(), authority.damaged_at_the_end());
        }
        assert_eq!(summary["mismatched_units"], 0);
        Self { summary, authority, clients }
    }

    #[track_caller]
    pub fn figure(&self, field: &str) -> usize {
        self.summary[field].as_u64().unwrap() as usize
    }
}

impl Log {
    fn of(folder: &Folder, peer: &str) -> Self {
        let text = String::from_utf8(folder.read(&format!("logs/{peer}.jsonl"))).unwrap();
        Self(text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    pub fn with(&self, field: &str, value: &str) -> Vec<&Value> {
        self.0.iter().filter(|line| line[field] == value).collect()
    }

    /// It also sees that time runs forwards, and that each change begins where the last one ended.
    fn damaged_at_the_end(&self) -> BTreeMap<(&str, u64), u64> {
        assert!(self.0.is_sorted_by_key(time));
        let mut levels = BTreeMap::new();
        for line in self.0.iter().filter(|line| line.get("cause").is_some()) {
            let unit = (line["set"].as_str().unwrap(), line["unit"].as_u64().unwrap());
            let old = levels.insert(unit, line["new"].as_u64().unwrap()).unwrap_or(0);
            assert!(line["old"] == old && line["new"] != old, "{line}");
        }
        levels.retain(|_, level| *level > 0);
        levels
    }
}

pub fn time(line: &Value) -> f64 {
    line["time"].as_f64().unwrap()
}
