package io.rdmasim.sim.host;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Device;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.rdmacm.KernelIds;
import io.rdmasim.sim.host.verbs.VerbsContext;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.observe.Tally;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A kernel module that uses an adapter. Its own worker handles completions, so process faults do not stop it. */
public final class Driver {
    /** Adds a driver's state at {@code time} to a run's totals. It must change nothing. */
    public interface Reporter {
        void report(long time, Tally totals);
    }

    private final IbDevice ibDevice;
    private final Clock clock;
    private final AppThread worker;
    private final KernelIds ids;
    private @Nullable VerbsContext verbs;
    private @Nullable ProtectionDomain pd;
    private Reporter reporter = (time, totals) -> {};
    private Runnable atRunEnd = () -> {};

    Driver(Hca hca, IbDevice ibDevice, String name) {
        this.ibDevice = ibDevice;
        clock = new Clock(hca, name);
        worker = new AppThread(clock, hca.cpu(), hca, name);
        ids = ibDevice.rdmaCm().openKernelChannel(worker, ibDevice.cma(), this::device, clock, hca.cpu());
    }

    public IbDevice ibDevice() {
        return ibDevice;
    }

    /** Returns the driver's clock, which stops when the driver is unloaded. */
    public Clock clock() {
        return clock;
    }

    public AppThread worker() {
        return worker;
    }

    public KernelIds ids() {
        return ids;
    }

    /**
     * Returns the driver's verbs context, which is opened again after the adapter has been removed and restored. Fails
     * with ENODEV while the adapter is removed.
     */
    public Device device() {
        if (verbs == null || verbs.isClosed()) {
            verbs = ibDevice.adapter().open(worker);
            pd = verbs.allocPd();
        }
        return verbs;
    }

    public ProtectionDomain pd() {
        Device unused = device();
        return requireNonNull(pd);
    }

    public Recorder recorder() {
        return ibDevice.node().recorder();
    }

    /** Writes a line to the kernel log, as printk does. */
    public void log(String format, Object... values) {
        recorder().log(String.format(Locale.ROOT, format, values));
    }

    public void reportBy(Reporter state) {
        reporter = state;
    }

    /** Sets what records, when the run ends, what the driver's users still wait for. */
    public void atRunEnd(Runnable record) {
        atRunEnd = record;
    }

    /** Stops the driver and releases its ids and verbs objects. */
    public void unload() {
        clock.stop();
        ids.close();
        if (verbs != null) {
            verbs.close();
        }
        ibDevice.unloaded(this);
    }

    void report(long time, Tally totals) {
        reporter.report(time, totals);
    }

    void runEnds() {
        atRunEnd.run();
    }

    Stream<VerbsContext> contexts() {
        return Stream.ofNullable(verbs);
    }
}
