package io.rdmasim.sim.host;

import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Works out which connections a real program wants, since it cannot say so as a Java app does. It wants one from its first
 * attempt until it closes it or ends with success. An attempt continues the first connection to the same address and port
 * that is down, so that a reconnect counts as a recovery. This lasts through the app's restarts.
 */
public final class ProgramConnections {
    private final AppLedger ledger;

    /** The id of each connection's latest attempt, by the connection's number. */
    private final List<RdmaId> latest = new ArrayList<>();

    /** For each destination, the numbers of its connections that have no attempt under way and are not up. */
    private final Map<TransportAddress, NavigableSet<Integer>> idle = new LinkedHashMap<>();

    private final Set<Attempt> open = new LinkedHashSet<>();

    ProgramConnections(AppLedger ledger) {
        this.ledger = ledger;
    }

    public Attempt begin(RdmaId id, TransportAddress destination) {
        NavigableSet<Integer> free = idle.computeIfAbsent(destination, unused -> new TreeSet<>());
        Integer number = free.pollFirst();
        if (number == null) {
            number = latest.size();
            latest.add(id);
        }
        latest.set(number, id);
        Attempt attempt = new Attempt(id, number, free);
        attempt.slot.reopen();
        open.add(attempt);
        return attempt;
    }

    /** A program that succeeds has finished with all its connections. Any other loses those that it still has. */
    public void programEnded(boolean succeeded) {
        List.copyOf(open).forEach(succeeded ? Attempt::closed : attempt -> attempt.ended(Ending.PROCESS_EXIT));
        for (int number = 0; succeeded && number < latest.size(); number++) {
            ledger.wantConnection(number).close(latest.get(number));
        }
    }

    /** One id's attempt to connect, and then its connection. Only the first report of its end counts. */
    public final class Attempt {
        private final RdmaId id;
        private final int number;
        private final NavigableSet<Integer> free;
        private final AppLedger.Slot slot;
        private boolean up;

        private Attempt(RdmaId id, int number, NavigableSet<Integer> free) {
            this.id = id;
            this.number = number;
            this.free = free;
            slot = ledger.wantConnection(number);
        }

        public boolean isUp() {
            return up;
        }

        public void established() {
            if (open.contains(this)) {
                up = true;
                slot.established(id);
            }
        }

        public void ended(Ending why) {
            if (finish()) {
                slot.ended(why, id);
            }
        }

        /** The program has let go of the id. If the connection was not up yet, it has given up waiting. */
        public void closed() {
            if (!up) {
                ended(Ending.TIMEOUT);
            } else if (finish()) {
                slot.close(id);
            }
        }

        private boolean finish() {
            return open.remove(this) && free.add(number);
        }
    }
}
