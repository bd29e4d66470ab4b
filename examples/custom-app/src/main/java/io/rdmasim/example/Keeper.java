package io.rdmasim.example;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppSetting;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WcStatus;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection to a {@link Holder} up. A server that exits says so with a DREQ, but one that loses power says
 * nothing: only a probe finds that out.
 */
public final class Keeper implements App {
    /** A {@code probeEvery} of 0 means never. */
    public record Settings(
            String server,

            @AppSetting(fallback = "500ms", unit = AppSetting.Unit.TIME)
            long retryDelay,

            @AppSetting(fallback = "1s", unit = AppSetting.Unit.TIME)
            long probeEvery) {}

    private static final long RESOLVE_TIMEOUT = 2 * Time.SECOND;

    /** 67 ms for each try. */
    private static final int ACK_TIMEOUT = 14;

    private final AppContext process;
    private final Settings settings;
    private final WantedConnection wanted;
    private final ProtectionDomain pd;
    private final AppTimer retry;
    private final CompletionChannel completions;
    private @Nullable Attempt current;

    public Keeper(AppContext process, Settings settings) {
        this.process = process;
        this.settings = settings;
        wanted = process.report().wantConnection(0);
        pd = process.device().allocPd();
        retry = process.newTimer(this::start);
        completions =
                process.device().createChannel(cq -> requireNonNull(current).probeEnded());
    }

    @Override
    public void start() {
        current = new Attempt();
    }

    /** What the app believes, which is not always so. */
    public boolean isConnected() {
        return current != null && current.established;
    }

    /** An id is never used twice: each attempt has its own, with its own queues. */
    private final class Attempt {
        private final CmId id = process.createId(this::onEvent);
        private final CompletionQueue cq = process.device().createCq(1, completions);
        private final AppTimer nextProbe = process.newTimer(this::probe);
        private @Nullable QueuePair qp;
        private boolean established;

        Attempt() {
            id.resolveAddr(settings.server, Holder.PORT, RESOLVE_TIMEOUT);
        }

        private void onEvent(CmEvent event) {
            switch (event.type()) {
                case ADDR_RESOLVED -> {
                    id.setAckTimeout(ACK_TIMEOUT);
                    id.resolveRoute(RESOLVE_TIMEOUT);
                }
                case ROUTE_RESOLVED -> {
                    qp = id.createQp(pd, QpInit.of(QpType.RC, cq, QpCapacity.of(1, 1)));
                    // Not 7, which Soft-RoCE takes for "never give up".
                    id.connect(new ConnParam().retryCount(6));
                }
                case ESTABLISHED -> {
                    established = true;
                    wanted.established(id);
                    scheduleProbe();
                }
                // Each of the other events that this id can get has an ending of its name.
                default -> end(WantedConnection.Ending.valueOf(event.type().name()));
            }
        }

        private void scheduleProbe() {
            if (settings.probeEvery > 0) {
                nextProbe.arm(settings.probeEvery);
            }
        }

        /** An empty WRITE needs no key, and the server's adapter answers it without waking the server. */
        private void probe() {
            cq.requestNotify();
            requireNonNull(qp).postSend(SendRequest.write(0, 0, 0));
        }

        private void probeEnded() {
            if (requireNonNull(cq.poll()).status() == WcStatus.SUCCESS) {
                scheduleProbe();
            } else {
                end(WantedConnection.Ending.COMPLETION_ERROR);
            }
        }

        private void end(WantedConnection.Ending why) {
            process.print((established ? "lost " : "could not reach ") + settings.server + ": " + why);
            wanted.ended(why, id);
            nextProbe.cancel();
            if (qp != null) {
                qp.destroy();
            }
            id.destroy();
            cq.destroy();
            current = null;
            // From half to one and a half times the delay, so that clients do not all come back at once.
            retry.arm(settings.retryDelay / 2 + process.random().nextLong(settings.retryDelay + 1));
        }
    }
}
