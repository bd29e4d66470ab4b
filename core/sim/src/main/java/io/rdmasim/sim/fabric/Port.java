package io.rdmasim.sim.fabric;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.NodeInfo;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A port as management sees it. Port 0 is a switch's own, and has no cable. */
public final class Port {
    private static final EventType STATE = EventType.notable(
            "port.state", EventType.Field.number("port"), EventType.Field.choice("state", PortState.values()));

    private final Node node;
    private final int number;
    private final long guid;
    private final LinkRate rate;
    private final int mtu;
    private final @Nullable LinkEnd link;
    private PortState state;
    private int lid;
    private int smLid;
    private final boolean ethernet;

    /** Entries beyond its end are 0. */
    private int[] pkeys = {Packet.DEFAULT_PKEY};

    Port(Node node, Fabric fabric, int number) {
        Topology.PortRef self = new Topology.PortRef(node.id(), number);
        Topology.Cable cable = fabric.topology().cableAt(self);
        this.node = node;
        this.number = number;
        guid = fabric.topology().portGuid(self);
        rate = fabric.rateOf(cable);
        mtu = fabric.mtu();
        ethernet = fabric.roce() != null;
        link = cable == null
                ? null
                : new LinkEnd(node, this, cable.other(self), fabric.latencyOf(cable), fabric.training());
        state = number == 0 ? PortState.ACTIVE : cable == null ? PortState.DOWN : trainedState();
    }

    public int number() {
        return number;
    }

    public long guid() {
        return guid;
    }

    public int lid() {
        return lid;
    }

    public int smLid() {
        return smLid;
    }

    public int mtu() {
        return mtu;
    }

    public LinkRate rate() {
        return rate;
    }

    public PortState state() {
        return state;
    }

    public boolean isEthernet() {
        return ethernet;
    }

    public int pkeyTableLength() {
        return ethernet || node.spec().isSwitch() ? 1 : NodeInfo.PARTITIONS;
    }

    public int pkey(int index) {
        return index < pkeys.length ? pkeys[index] : 0;
    }

    public void setPkey(int index, int pkey) {
        pkeys = Arrays.copyOf(pkeys, Math.max(pkeys.length, index + 1));
        pkeys[index] = pkey;
    }

    /** Only for a cabled port. */
    public LinkEnd link() {
        return requireNonNull(link);
    }

    /** Why the port cannot send this packet now, or null if it can. */
    public @Nullable DropReason refusalToSend(Frame frame) {
        if (state == PortState.ACTIVE) {
            return null;
        }
        return state == PortState.DOWN ? DropReason.LINK_DOWN : isSmp(frame) ? null : DropReason.PORT_INACTIVE;
    }

    /** Why the port cannot take this packet, or null if it can. */
    @Nullable
    DropReason refusalToReceive(Frame frame) {
        if (frame.doom != null) {
            return frame.doom;
        }
        if (state == PortState.DOWN || link().wasCutSince(frame.sentAt)) {
            return DropReason.LINK_DOWN;
        }
        return state == PortState.INITIALIZE && !isSmp(frame) ? DropReason.PORT_INACTIVE : null;
    }

    public void setLids(int newLid, int newSmLid) {
        if (lid != newLid || smLid != newSmLid) {
            lid = newLid;
            smLid = newSmLid;
            node.portChanged(this);
        }
    }

    /** For a fabric that is already configured when the run starts. */
    public void startActive() {
        state = PortState.ACTIVE;
    }

    /** Only InfiniBand waits for a manager. */
    PortState trainedState() {
        return ethernet ? PortState.ACTIVE : PortState.INITIALIZE;
    }

    PortInfo info(int askedThrough) {
        return new PortInfo(lid, smLid, askedThrough, state, rate, mtu);
    }

    @SuppressWarnings("EnumOrdinal") // An index into the event's labels.
    void enter(PortState next) {
        if (next != state) {
            state = next;
            node.recorder().emit(STATE, number, next.ordinal());
            node.portChanged(this);
        }
    }

    private static boolean isSmp(Frame frame) {
        return frame instanceof Packet packet && packet.isSmp();
    }
}
