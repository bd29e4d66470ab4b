package io.rdmasim.sim.linux.fs;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The files from which a program learns about its machine, and which would otherwise show the real one. */
final class SystemFiles implements Subsystem {

    @Override
    public void install(LinuxMachine machine) {
        VirtualFile random = new VirtualFile.Device(call -> new RandomDevice(machine));
        machine.mount("/dev/random", random);
        machine.mount("/dev/urandom", random);
        machine.mount("/proc/cpuinfo", new VirtualFile.Text(() -> forEachCpu("""
            processor\t: %1$d
            vendor_id\t: GenuineIntel
            model name\t: rdmasim CPU @ 2.00GHz
            cpu MHz\t\t: 2000.000
            physical id\t: 0
            core id\t\t: %1$d
            flags\t\t: fpu tsc sse sse2 rdtscp constant_tsc nonstop_tsc

            """)));
        machine.mount(
                "/proc/stat",
                new VirtualFile.Text(() -> "cpu  0 0 0 0 0 0 0 0 0 0\n" + forEachCpu("cpu%d 0 0 0 0 0 0 0 0 0 0\n")));
        machine.mount(
                "/proc/meminfo",
                new VirtualFile.Text(() -> String.format(Locale.ROOT, """
            MemTotal:       %1$d kB
            MemFree:        %1$d kB
            MemAvailable:   %1$d kB
            HugePages_Total:       0
            Hugepagesize:       2048 kB
            """, LinuxMachine.MEMORY_BYTES >> 10)));
        machine.mount("/proc/loadavg", VirtualFile.line("0.00 0.00 0.00 1/1 1"));
        machine.mount("/proc/uptime", new VirtualFile.Text(() -> machine.uptimeSeconds() + ".00 0.00\n"));
        machine.mount("/proc/sys/kernel/hostname", VirtualFile.line(machine.name()));
        machine.mount("/proc/sys/kernel/random/boot_id", VirtualFile.line(uuid(machine)));
        machine.mount("/proc/sys/kernel/random/uuid", new VirtualFile.Text(() -> uuid(machine) + "\n"));
        machine.mount("/etc/localtime", new VirtualFile.Text(() -> ""));
        machine.mount("/sys/devices/system/node", VirtualFile.directory(entries -> {
            Stream.of("online", "possible").forEach(name -> entries.put(name, VirtualFile.line(0)));
            entries.put("node0", numaNode());
        }));
        // UCX puts the inode numbers of these into the address that it sends to its peers.
        machine.mount(
                "/proc/self/ns",
                VirtualFile.directory(entries ->
                        Stream.of("ipc", "net", "pid").forEach(name -> entries.put(name, VirtualFile.line(name)))));
        machine.mount("/sys/devices/system/cpu", VirtualFile.directory(entries -> {
            Stream.of("online", "possible", "present")
                    .forEach(name -> entries.put(name, VirtualFile.line(LinuxMachine.CPU_LIST)));
            IntStream.range(0, LinuxMachine.CPUS).forEach(cpu -> entries.put("cpu" + cpu, cpu(cpu)));
        }));
    }

    private static VirtualFile numaNode() {
        return VirtualFile.directory(entries -> {
            entries.put("cpulist", VirtualFile.line(LinuxMachine.CPU_LIST));
            entries.put("cpumap", VirtualFile.line(Integer.toHexString(LinuxMachine.CPU_MASK)));
            entries.put("distance", VirtualFile.line(10));
            entries.put(
                    "meminfo",
                    VirtualFile.line(String.format(
                            Locale.ROOT,
                            "Node 0 MemTotal: %1$d kB\nNode 0 MemFree: %1$d kB",
                            LinuxMachine.MEMORY_BYTES >> 10)));
        });
    }

    private static VirtualFile cpu(int number) {
        return VirtualFile.directory(entries -> entries.put("topology", VirtualFile.directory(topology -> {
            topology.put("physical_package_id", VirtualFile.line(0));
            topology.put("core_id", VirtualFile.line(number));
            topology.put("thread_siblings", VirtualFile.line(Integer.toHexString(1 << number)));
            topology.put("core_siblings", VirtualFile.line(Integer.toHexString(LinuxMachine.CPU_MASK)));
        })));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The one argument is supplied here.
    private static String forEachCpu(String format) {
        return IntStream.range(0, LinuxMachine.CPUS)
                .mapToObj(cpu -> String.format(Locale.ROOT, format, cpu))
                .collect(Collectors.joining());
    }

    private static String uuid(LinuxMachine machine) {
        return HexFormat.of()
                .formatHex(machine.randomBytes(16))
                .replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
    }

    /** /dev/urandom, whose bytes come from the run's seed. */
    private static final class RandomDevice extends OpenFile {
        RandomDevice(LinuxMachine machine) {
            super(machine);
        }

        @Override
        public long read(Call call, IoVector buffers) {
            return machine.readRandom(buffers);
        }

        @Override
        public long write(Call call, IoVector data) {
            return data.length();
        }

        @Override
        public int poll() {
            return POLLIN | POLLOUT;
        }
    }
}
