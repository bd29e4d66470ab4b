package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.rdmacm.IdChannel;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An NVMe-oF target in user space, like SPDK's. It reads the connection manager's events only every 10 ms, so requests
 * wait in its listen backlog until then.
 */
public final class NvmeTarget implements App {
    private static final long POLL_PERIOD = 10 * MILLISECOND;

    /**
     * The target's settings.
     *
     * @param backlog how many connection requests may wait for the next poll
     * @param ioTime what the storage takes over each command
     * @param sharedReceives the depth of a receive queue that all connections share; 0 for one each
     */
    public record Settings(int port, int backlog, int subsystems, long ioTime, int sharedReceives) {}

    private final AppContext process;
    private final IdChannel events;
    private final Settings settings;
    private final List<String> adapters;

    /** The poll group of each device, by the device's name. */
    private final Map<String, PollGroup> groups = new TreeMap<>();

    private final Subsystems subsystems;
    private final AppTimer poll;
    private final long startedAt;
    private boolean pollDue;

    /** Creates a target that listens on the adapters with these names. */
    public NvmeTarget(AppContext process, Settings settings, List<String> adapters) {
        this.adapters = adapters;
        this.process = process;
        this.settings = settings;
        events = (IdChannel) process.events();
        // SPDK runs as root, and registers its buffers once for all queues.
        ((AppProcess) process).mayLockAnyMemory();
        subsystems = new Subsystems(process, settings.subsystems, settings.ioTime);
        poll = process.newTimer(this::readEvents);
        startedAt = process.now();
    }

    @Override
    public void start() {
        events.setPolled(true);
        events.onReadable(this::schedulePoll);
        adapters.forEach(this::listenOn);
    }

    private void listenOn(String adapter) {
        try {
            CmId listener = process.createId(this::requested);
            listener.bindAddr(adapter);
            listener.listen(settings.port, settings.backlog);
        } catch (RdmaException taken) {
            process.report().callFailed(taken);
            process.report().error();
        }
    }

    /** Schedules the next poll when an event arrives, so that polls which would find nothing are not simulated. */
    private void schedulePoll() {
        if (!pollDue) {
            pollDue = true;
            poll.arm(POLL_PERIOD - (process.now() - startedAt) % POLL_PERIOD);
        }
    }

    private void readEvents() {
        while (events.poll()) {}
        pollDue = false;
    }

    private void requested(CmEvent request) {
        TargetQueue queue = new TargetQueue(process, subsystems, request, settings.ioTime);
        // Every event but ESTABLISHED closes the queue. SPDK ignores REJECTED and waits for flushed receives, but a
        // queue on an SRQ has none to flush and would leak.
        request.id().setHandler(event -> {
            if (event.type() != CmEvent.Type.ESTABLISHED) {
                queue.close();
            }
        });
        queue.accept(this::group);
    }

    /** Returns a device's poll group. A device that was removed and has come back gets a new one. */
    private PollGroup group(Device device) {
        return groups.compute(
                device.attributes().name(),
                (name, group) ->
                        group != null && group.isOn(device) ? group : new PollGroup(device, settings.sharedReceives));
    }
}
