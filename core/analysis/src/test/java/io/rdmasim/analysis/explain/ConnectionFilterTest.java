package io.rdmasim.analysis.explain;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.Side;
import org.junit.jupiter.api.Test;

class ConnectionFilterTest {
    private static final int CLIENT = 2;
    private static final long SERVER = Address.ofNode(0);
    private static final long UNOWNED = Address.ofUnowned(Gid.ofIpv4(0xc0000201));

    @Test
    void anAttemptToReachAnAddressThatNoHostHasIncludesItsError() {
        assertThat(filterFor(UNOWNED)).accepts(errorFor(UNOWNED)).rejects(errorFor(SERVER));
    }

    @Test
    void theErrorOfAnotherAttemptThatBeganAtTheSameTimeIsLeftOut() {
        assertThat(filterFor(SERVER)).accepts(errorFor(SERVER)).rejects(errorFor(UNOWNED));
    }

    private static ConnectionFilter filterFor(long peer) {
        ConnectionFilter filter = new ConnectionFilter(CLIENT, 0, 0);
        filter.learn(new ConnectionEvent.Failed(SECOND, CLIENT, 0, 0, Ending.ADDR_ERROR, sideOf(peer)));
        return filter;
    }

    private static Event errorFor(long peer) {
        return new RdmaCmEvent.IdError(
                SECOND, CLIENT, CmEvent.Type.ADDR_ERROR, -Errno.ETIMEDOUT.number(), sideOf(peer));
    }

    private static Side sideOf(long peer) {
        return new Side(peer, 0, 0, 0, 0, MILLISECOND, MILLISECOND);
    }
}
