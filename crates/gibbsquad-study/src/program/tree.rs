//! A process and all that it started, in whatever group or session.

use std::collections::HashMap;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// The machine's processes at one moment.
pub(super) struct Processes {
    /// By parent.
    children: HashMap<u32, Vec<Process>>,
}

#[derive(Clone)]
pub(super) struct Process {
    pub id: u32,
    pub name: String,
    pub is_stopped: bool,
    has_ended: bool,
}

impl Processes {
    /// None are known where the system does not tell.
    pub fn now() -> Self {
        let mut children: HashMap<u32, Vec<Process>> = HashMap::new();
        if let Ok(mut system) = System::new() {
            let _ = system.refresh_processes_specifics(
                ProcessesToUpdate::All,
                true,
                ProcessRefreshKind::nothing().without_tasks(),
            );
            for (id, process) in system.processes() {
                children.entry(process.parent().map_or(0, Pid::as_u32)).or_default().push(Process {
                    id: id.as_u32(),
                    name: process.name().to_string_lossy().into_owned(),
                    is_stopped: process.status() == ProcessStatus::Stop,
                    has_ended: matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead),
                });
            }
        }
        Self { children }
    }

    /// Those that are alive among some processes and their descendants.
    pub fn within(&self, roots: &[u32]) -> Vec<&Process> {
        let mut found: Vec<&Process> = self.children.values().flatten().filter(|it| roots.contains(&it.id)).collect();
        let mut next = 0;
        while let Some(parent) = found.get(next) {
            let children = self.children.get(&parent.id).into_iter().flatten();
            found.extend(children.filter(|child| !roots.contains(&child.id)));
            next += 1;
        }
        found.retain(|process| !process.has_ended);
        found
    }
}

/// The processes of one run, once they are to end.
pub(super) struct Tree {
    leader: u32,
    /// Those seen so far, as a child whose parent has ended is no longer below it.
    known: Vec<u32>,
}

impl Tree {
    /// `adopter` is a process that has no other children, and that takes in the run's orphans.
    pub fn of(leader: u32, adopter: Option<u32>) -> Self {
        Self { leader, known: [leader].into_iter().chain(adopter).collect() }
    }

    /// Those that are alive, apart from this process.
    pub fn members(&mut self) -> Vec<u32> {
        self.known = Processes::now().within(&self.known).iter().map(|process| process.id).collect();
        self.known.iter().copied().filter(|&id| id != std::process::id()).collect()
    }

    /// Asks each of them once to end, or else kills them.
    #[cfg(unix)]
    pub fn signal(&mut self, is_final: bool) {
        use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
        let pid = |id: u32| Pid::from_raw(i32::try_from(id).ok()?);
        let Some(group) = pid(self.leader) else { return };
        let mut outside: Vec<Pid> = self.members().into_iter().filter_map(pid).collect();
        outside.retain(|&member| getpgid(Some(member)) != Ok(group));
        // A stopped process acts on a signal only once it goes on. They fail only for those that have ended.
        for signal in if is_final { &[Signal::KILL][..] } else { &[Signal::TERM, Signal::CONT] } {
            let _ = kill_process_group(group, *signal);
            for &member in &outside {
                let _ = kill_process(member, *signal);
            }
        }
    }

    #[cfg(not(unix))]
    pub fn signal(&mut self, _: bool) {
        let _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &self.leader.to_string()]).output();
    }
}
