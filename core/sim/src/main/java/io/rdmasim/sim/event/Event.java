package io.rdmasim.sim.event;

/**
 * Something that happened on one node. Each kind is a record with a {@link Kind}, whose first two components are the time
 * and the node. Its other components are its fields, from which {@link EventType} derives how it is stored, printed and
 * documented.
 *
 * <p>Events of different nodes and layers are joined by identities that are on the wire. A record gives one by having a
 * component of that name, or a {@link Side}.
 */
public sealed interface Event extends Observation
        permits FaultEvent,
                FabricEvent,
                PacketEvent,
                SubnetEvent,
                IbCmEvent,
                RdmaCmEvent,
                RcEvent,
                VerbsEvent,
                AppEvent,
                ProgramEvent,
                CollectiveEvent,
                DriverEvent,
                WaitEvent,
                FlowEvent,
                EvidenceEvent,
                IcmTracepoint,
                SideEvent,
                FailureEvent,
                TextEvent {
    default EventType type() {
        return EventType.of(getClass());
    }

    /** The {@link Address} of the other node that the event is about, or {@link Address#NONE}. */
    default long peer() {
        return Address.NONE;
    }

    /** This node's communication id that the event is about, or 0. */
    default int localId() {
        return 0;
    }

    /** The peer's communication id that the event is about, or 0. */
    default int remoteId() {
        return 0;
    }

    /** The number of the queue pair that the event is about, or 0. */
    default int qpn() {
        return 0;
    }
}
