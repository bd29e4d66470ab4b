package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.host.AppProcess;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A target in user space. It looks at the connection manager's events every 10 ms, and ignores REJECTED. */
public final class NvmeTarget implements App {
    private static final long POLL_PERIOD = 10 * MILLISECOND;

    /**
     * The target's settings.
     *
     * @param ioTime what the storage takes over each command
     * @param sharedReceives the depth of a receive queue that all connections share; 0 for one each
     */
    public record Settings(int port, int subsystems, long ioTime, int sharedReceives) {}

    private final AppProcess process;
    private final Settings settings;
    private final Subsystems subsystems;
    private final ArrayDeque<Runnable> unread = new ArrayDeque<>();
    private final AppTimer poll;
    private final long startedAt;
    private @Nullable PollGroup group;

    public NvmeTarget(AppContext process, Settings settings) {
        this.process = (AppProcess) process;
        this.settings = settings;
        subsystems = new Subsystems(process, settings.subsystems);
        poll = process.newTimer(() -> {
            while (!unread.isEmpty()) {
                unread.remove().run();
            }
        });
        startedAt = process.now();
    }

    @Override
    public void start() {
        try {
            process.createId(this::requested).listen(settings.port, 0);
        } catch (RdmaException taken) {
            process.report().error();
        }
    }

    /** Polls that would find nothing are left out. */
    private void atNextPoll(Runnable step) {
        if (unread.isEmpty()) {
            poll.arm(POLL_PERIOD - (process.now() - startedAt) % POLL_PERIOD);
        }
        unread.add(step);
    }

    private void requested(CmEvent request) {
        TargetQueue queue = new TargetQueue(process, subsystems, request, settings.ioTime);
        request.id().setHandler(event -> {
            if (event.type() != CmEvent.Type.ESTABLISHED && event.type() != CmEvent.Type.REJECTED) {
                atNextPoll(queue::close);
            }
        });
        atNextPoll(() -> queue.accept(this::group));
    }

    private PollGroup group() {
        if (group == null || !group.isOn(process.device())) {
            group = new PollGroup(process.device(), settings.sharedReceives);
        }
        return group;
    }
}
