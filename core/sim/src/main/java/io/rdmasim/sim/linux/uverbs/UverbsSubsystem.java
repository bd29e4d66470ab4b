package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.stream.Stream;

/** Adds the verbs devices to a machine: /dev/infiniband/uverbsN for each adapter, and what sysfs says about it. */
public final class UverbsSubsystem implements Subsystem {
    private static final int ABI_VERSION = 6;

    @Override
    public void install(LinuxMachine machine) {
        for (IbDevice device : machine.devices()) {
            machine.mount("/dev/infiniband/" + nodeName(machine, device), new VirtualFile.Device(call -> {
                require(!device.adapter().isRemoved(), ENOENT);
                return new UverbsFile(machine, device, providerFor(machine, device));
            }));
        }
        machine.mount("/sys/class/infiniband_verbs", VirtualFile.directory(files -> {
            files.put("abi_version", VirtualFile.line(ABI_VERSION));
            present(machine)
                    .forEach(device -> files.put(
                            nodeName(machine, device), sysfs(machine, device).verbs()));
        }));
        machine.mount(
                "/sys/class/infiniband",
                VirtualFile.directory(files -> present(machine)
                        .forEach(device -> files.put(
                                device.adapter().attributes().name(),
                                sysfs(machine, device).adapter()))));
    }

    private static Stream<IbDevice> present(LinuxMachine machine) {
        return machine.devices().stream().filter(device -> !device.adapter().isRemoved());
    }

    private static String nodeName(LinuxMachine machine, IbDevice device) {
        return "uverbs" + machine.devices().indexOf(device);
    }

    private static Sysfs sysfs(LinuxMachine machine, IbDevice device) {
        return new Sysfs(machine, device, providerFor(machine, device));
    }

    /** Returns the running program's provider. libibverbs gives any adapter whose name begins with "rxe" to rxe. */
    private static Command.Provider providerFor(LinuxMachine machine, IbDevice device) {
        return device.adapter().attributes().name().startsWith("rxe")
                ? Command.Provider.RXE
                : machine.current().command().provider();
    }
}
