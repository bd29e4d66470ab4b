package io.rdmasim.sim.event;

import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.PacketKind;
import java.util.EnumSet;
import java.util.Set;

/** What became of one packet at one port. */
public sealed interface PacketEvent extends Event {
    int port();

    Headers headers();

    /** Whose a packet is, as its headers tell. The ids are a connection manager's, or else queue pair numbers. */
    record Headers(
            @Named("packet") PacketKind kind,
            @As(Unit.ADDRESS) long from,
            @As(Unit.ADDRESS) long to,
            @As(Unit.UNSIGNED) int fromId,
            @As(Unit.UNSIGNED) int toId,
            int psn) {
        private static final Set<PacketKind> CM = EnumSet.range(PacketKind.CM_REQ, PacketKind.CM_SIDR_REP);
        private static final Set<PacketKind> RC = EnumSet.range(PacketKind.RC_SEND, PacketKind.RC_NAK);
        private static final Set<PacketKind> UNRELIABLE =
                EnumSet.of(PacketKind.UC_SEND, PacketKind.UC_WRITE, PacketKind.UD_SEND);

        public boolean isCm() {
            return CM.contains(kind);
        }

        public boolean isRc() {
            return RC.contains(kind);
        }

        /** Whether it belongs to a consumer's UC or UD queue pair. */
        public boolean isUnreliable() {
            return UNRELIABLE.contains(kind);
        }

        /** Whether it belongs to a consumer's queue pair, and not to management. */
        public boolean isData() {
            return isRc() || isUnreliable();
        }
    }

    /** A packet that did not arrive, or arrived late. */
    sealed interface Impaired extends PacketEvent {
        /** The place in the scenario of the fault that did it, or -1. */
        int fault();

        /** How long the packet was held up; 0 for one that was dropped. */
        default long added() {
            return 0;
        }
    }

    @Kind(name = "packet.drop", meaning = "A packet is dropped. `fault` is -1 unless a fault chose this packet.")
    record Dropped(long time, int node, int port, DropReason reason, Headers headers, int fault) implements Impaired {}

    @Kind(name = "packet.delay", meaning = "A fault holds a packet up.")
    record Delayed(
            long time, int node, int port, @As(Unit.TIME) long added, Headers headers, int fault) implements Impaired {}

    @Kind(
            name = "packet.duplicate",
            meaning = "A fault sends a UD or UC packet twice. RC discards its duplicates, so they are not recorded.")
    record Duplicated(long time, int node, int port, Headers headers, int fault) implements PacketEvent {}

    @Kind(name = "packet.send", recorded = Recorded.WHEN_TRACED, meaning = "A packet leaves a port.")
    record Sent(long time, int node, int port, int bytes, Headers headers) implements PacketEvent {}

    @Kind(name = "packet.receive", recorded = Recorded.WHEN_TRACED, meaning = "A packet arrives at a port.")
    record Received(long time, int node, int port, int bytes, Headers headers) implements PacketEvent {}
}
