package io.rdmasim.sim.ulp.nvmeof;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.observe.Peak;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.random.RandomGenerator;

/** Connects to each subsystem of each target, one after another as nvme-cli does, and loads their namespaces. */
public final class NvmeHost implements App {
    public static final int MOST_IN_FLIGHT = Association.IO_DEPTH - 1;

    /** The wait before retry number {@code retry}, counted from 0. */
    public interface Delays {
        long waitBefore(long retry, long lastWait, RandomGenerator random);
    }

    /**
     * A controller's timers. {@code keepAlive} is 0 for none. {@code controllerLoss} and {@code fastIoFail} may be
     * {@link Time#NEVER}.
     */
    public record Timers(Delays delays, long attempts, long controllerLoss, long fastIoFail, long keepAlive) {}

    /** The load on each namespace: at most {@code depth} I/Os in flight, started at least {@code gap} apart. */
    public record Load(int depth, int blockBytes, long gap, double writeShare) {}

    /** How native multipath chooses among live paths. */
    public enum IoPolicy {
        NUMA,
        ROUND_ROBIN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** The host's settings. Each run of {@code paths} consecutive targets serves the same subsystems. */
    public record Settings(
            int port,
            int subsystems,
            int paths,
            IoPolicy ioPolicy,
            int ioQueues,
            OptionalInt ackTimeout,
            int typeOfService,
            Timers timers,
            Load load) {}

    private final AppProcess process;
    private final Settings settings;
    private final List<Map<String, String>> targets;

    /** The driver on each adapter that is used, by the adapter's name. */
    private final Map<String, Driver> drivers = new LinkedHashMap<>();

    private final List<Namespace> namespaces = new ArrayList<>();
    private final List<Controller> controllers = new ArrayList<>();

    /**
     * Creates the host. For each target, {@code targets} maps the names of this machine's adapters to the names of the
     * target's adapters that they reach. Each such pair gets a controller for each subsystem.
     */
    public NvmeHost(AppContext process, Settings settings, List<Map<String, String>> targets) {
        this.targets = targets;
        this.process = (AppProcess) process;
        this.settings = settings;
    }

    @Override
    public void start() {
        for (int first = 0; first < targets.size(); first += settings.paths) {
            List<Map<String, String>> group = targets.subList(first, first + settings.paths);
            for (int subsystem = 1; subsystem <= settings.subsystems; subsystem++) {
                addNamespace(subsystem, group);
            }
        }
        // The namespaces belong to no adapter, so any of the drivers can report them.
        drivers.values()
                .iterator()
                .next()
                .reportBy((time, totals) ->
                        namespaces.forEach(each -> totals.peak(Peak.NVME_IO_STALL.metric(), each.stall(time))));
        process.onExit(() -> drivers.values().forEach(driver -> {
            moduleOf(driver).remove(controllers);
            driver.unload();
        }));
        connect(0);
    }

    /** Gives this host's controllers the timers, the ACK timeout and the type of service of {@code other}. */
    public void retune(NvmeHost other) {
        Settings tuned = new Settings(
                settings.port,
                settings.subsystems,
                settings.paths,
                settings.ioPolicy,
                settings.ioQueues,
                other.settings.ackTimeout,
                other.settings.typeOfService,
                other.settings.timers,
                settings.load);
        controllers.forEach(controller -> controller.retune(tuned));
    }

    private void addNamespace(int subsystem, List<Map<String, String>> group) {
        Namespace namespace = new Namespace(process, ConnectData.subsystemName(subsystem), settings.ioPolicy);
        namespace.whenFound(new IoLoad(process, settings.load, namespace)::issue);
        namespaces.add(namespace);
        group.forEach(target -> target.forEach((adapter, peer) -> {
            Driver driver = drivers.computeIfAbsent(adapter, this::load);
            Controller controller = new Controller(process, driver, settings, namespace, peer, controllers.size());
            controllers.add(controller);
            moduleOf(driver).add(controller);
            namespace.addPath(controller);
        }));
    }

    private Driver load(String adapter) {
        return process.load(
                "nvme_rdma",
                process.ibDevices().stream()
                        .filter(device -> device.node().spec().name().equals(adapter))
                        .findFirst()
                        .orElseThrow());
    }

    private static HostModule moduleOf(Driver driver) {
        return driver.ibDevice().module(HostModule.class, HostModule::new);
    }

    private void connect(int index) {
        if (index < controllers.size()) {
            controllers.get(index).start(() -> connect(index + 1));
        }
    }
}
