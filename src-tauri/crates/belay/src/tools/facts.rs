//! Facts about this machine, read without running anything.

use serde_json::Value;
use sysinfo::{CpuRefreshKind, Disks, MemoryRefreshKind, RefreshKind, System};

use super::{ToolContext, ToolOutput};
use crate::Result;
use crate::wording::size;

pub(super) fn report(_: &Value, _: &mut ToolContext<'_>) -> Result<ToolOutput> {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::everything());
    let mut lines = vec![
        format!("System: {}", crate::context::system_name()),
        format!("Time: {}", crate::clock::rfc3339(crate::clock::now())),
    ];
    // A fact that this system does not give is left out.
    lines.extend(System::kernel_long_version().map(|kernel| format!("Kernel: {kernel}")));
    lines.extend(System::uptime().map(|seconds| format!("Up for: {} minutes", seconds / 60)));
    if let Ok(load) = System::load_average() {
        lines.push(format!(
            "Load: {:.2} {:.2} {:.2}",
            load.one, load.five, load.fifteen
        ));
    }
    if let Ok(system) = System::new_with_specifics(wanted) {
        let brand = system.cpus().first().map_or("", |cpu| cpu.brand());
        lines.push(format!("Processors: {} {brand}", system.cpus().len()));
        lines.push(format!(
            "Memory: {} available of {}",
            size(system.available_memory()),
            size(system.total_memory())
        ));
    }
    for disk in Disks::new_with_refreshed_list().iter().flatten() {
        let (free, total) = (size(disk.available_space()), size(disk.total_space()));
        lines.push(format!(
            "Disk {}: {free} free of {total}",
            disk.mount_point().display()
        ));
    }
    Ok(ToolOutput::new(lines.join("\n"), "Looked at the system"))
}
