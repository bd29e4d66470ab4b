package io.rdmasim.sim.ulp.nvmeof;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.observe.Peak;
import java.util.ArrayList;
import java.util.List;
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

    /** The host's settings. Each run of {@code paths} consecutive targets serves the same subsystems. */
    public record Settings(
            List<String> targets,
            int port,
            int subsystems,
            int paths,
            int ioQueues,
            OptionalInt ackTimeout,
            int typeOfService,
            Timers timers,
            Load load) {}

    private final AppProcess process;
    private final Settings settings;
    private final List<Namespace> namespaces = new ArrayList<>();
    private final List<Controller> controllers = new ArrayList<>();

    public NvmeHost(AppContext process, Settings settings) {
        this.process = (AppProcess) process;
        this.settings = settings;
    }

    @Override
    public void start() {
        Driver driver = process.load("nvme_rdma");
        for (int first = 0; first < settings.targets.size(); first += settings.paths) {
            for (int subsystem = 1; subsystem <= settings.subsystems; subsystem++) {
                addNamespace(driver, subsystem, settings.targets.subList(first, first + settings.paths));
            }
        }
        driver.reportBy((time, totals) ->
                namespaces.forEach(each -> totals.peak(Peak.NVME_IO_STALL.metric(), each.stall(time))));
        HostModule module = process.ibDevice().module(HostModule.class, HostModule::new);
        module.add(controllers);
        process.onExit(() -> {
            module.remove(controllers);
            driver.unload();
        });
        connect(0);
    }

    /** Gives this host's controllers the timers, the ACK timeout and the type of service of {@code other}. */
    public void retune(NvmeHost other) {
        Settings tuned = new Settings(
                settings.targets,
                settings.port,
                settings.subsystems,
                settings.paths,
                settings.ioQueues,
                other.settings.ackTimeout,
                other.settings.typeOfService,
                other.settings.timers,
                settings.load);
        controllers.forEach(controller -> controller.retune(tuned));
    }

    private void addNamespace(Driver driver, int subsystem, List<String> targets) {
        Namespace namespace = new Namespace(process, driver, ConnectData.subsystemName(subsystem));
        namespace.whenFound(new IoLoad(process, settings.load, namespace)::issue);
        namespaces.add(namespace);
        for (String target : targets) {
            Controller controller = new Controller(process, driver, settings, namespace, target, controllers.size());
            controllers.add(controller);
            namespace.addPath(controller);
        }
    }

    private void connect(int index) {
        if (index < controllers.size()) {
            controllers.get(index).start(() -> connect(index + 1));
        }
    }
}
