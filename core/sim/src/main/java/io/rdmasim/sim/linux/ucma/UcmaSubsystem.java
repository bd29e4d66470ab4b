package io.rdmasim.sim.linux.ucma;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.VirtualFile;

/** Adds the rdma_cm device to a machine. */
public final class UcmaSubsystem implements Subsystem {
    private static final int ABI_VERSION = 4;

    @Override
    public void install(LinuxMachine machine) {
        Handles<Context> contexts = new Handles<>();
        Handles<MulticastCommands.Membership> memberships = new Handles<>();
        machine.mount(
                "/dev/infiniband/rdma_cm",
                new VirtualFile.Device(call -> new UcmaFile(call.process(), contexts, memberships)));
        machine.mount("/sys/class/misc/rdma_cm", VirtualFile.directory(files -> {
            files.put("abi_version", VirtualFile.line(ABI_VERSION));
            files.put("dev", VirtualFile.line("1:3"));
        }));
    }
}
