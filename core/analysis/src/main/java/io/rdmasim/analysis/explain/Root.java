package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import org.jspecify.annotations.Nullable;

/**
 * The root cause at which a chain ends. Failures with equal roots form a group.
 *
 * @param fault the fault's index in the scenario, or -1 if the root is no fault
 * @param summary for a fault, what the scenario calls it
 * @param effect null if the root is no fault
 * @param step for a fault that is repeated or rolling, the targets and the time of this step; otherwise empty
 */
public record Root(
        String kind, int fault, String summary, @Nullable FaultEffect effect, String step) {
    static final Root UNKNOWN = of("unknown", "unknown: the record does not show why");

    // Several rules arrive at each of these roots. Their failures form one group only if the roots are equal.
    static final Root SLOW_ACCEPT = of("slow-accept", "a server was slow to accept");
    static final Root CLOSED_BY_APP = of("closed-by-app", "an app chose to close or refuse the connection");
    static final Root LISTENER_LATE = of("listener-late", "a server had not started listening yet");
    static final Root NO_LISTENER = of("no-listener", "nothing ever listened on that port");
    static final Root NO_RECEIVE = of("no-receive", "a process posted no receive");
    static final Root CQ_OVERRUN = of("cq-overrun", "a completion queue overran");
    static final Root MTU_MISMATCH = of("mtu-mismatch", "the two queue pairs have different path MTUs");
    static final Root WRONG_PKEY = of("wrong-pkey", "the P_Keys of the two sides do not match");
    static final Root INVALID_REQUEST =
            of("invalid-request", "a request is one that the peer's queue pair does not allow");
    static final Root RECEIVE_TOO_SMALL = of("receive-too-small", "a message is longer than the receive that it took");
    static final Root BAD_RESPONSE = of("bad-response", "a response did not fit its request, as when the MTUs differ");

    static Root busyProcess(String host) {
        return of("busy-process", "the process on " + host + " was busy");
    }

    static Root of(String kind, String summary) {
        return new Root(kind, -1, summary, null, "");
    }

    public String title() {
        return fault < 0 ? summary : "fault %s (%s%s)".formatted(fault, summary, step.isEmpty() ? "" : " of " + step);
    }

    static Root ofFault(FaultEvent event, String step) {
        return new Root("fault", event.fault(), event.action(), event.effect(), step);
    }
}
