package io.rdmasim.analysis.capture;

import io.rdmasim.sim.wire.Psn;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The first packets of the messages that a requester has sent and its peer has not acknowledged. */
final class Outstanding {
    private static final int MAX_MESSAGES = 1024;

    /** The room that all requesters share. A capture of one direction has no ACKs, so nothing would ever be let go. */
    static final class Room {
        private int left = 50_000;
    }

    private final Room room;
    private final Deque<RdmaPacket> messages = new ArrayDeque<>(1);

    /** The first packet that found no room. Nothing is known from its PSN on. */
    private @Nullable RdmaPacket overflow;

    Outstanding(Room room) {
        this.room = room;
    }

    void add(RdmaPacket first) {
        if (overflow != null) {
            return;
        }
        if (messages.isEmpty() || (room.left > 0 && messages.size() < MAX_MESSAGES)) {
            room.left--;
            messages.add(first);
        } else {
            overflow = first;
        }
    }

    /** Returns the first packet of the message that holds a PSN, or null if that is not known. */
    @Nullable
    RdmaPacket holding(int psn) {
        RdmaPacket found = null;
        if (overflow == null || Psn.distance(psn, overflow.psn()) < 0) {
            for (RdmaPacket message : messages) {
                if (Psn.distance(message.psn(), psn) > 0) {
                    break;
                }
                found = message;
            }
        }
        return found;
    }

    /** Forgets the messages that end before a PSN. */
    void retireBefore(int psn) {
        RdmaPacket current = holding(psn);
        if (overflow != null && Psn.distance(psn, overflow.psn()) >= 0) {
            clear();
        }
        while (current != null && messages.element().number() != current.number()) {
            messages.remove();
            room.left++;
        }
    }

    void clear() {
        room.left += messages.size();
        messages.clear();
        overflow = null;
    }
}
