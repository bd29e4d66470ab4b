package io.rdmasim.sim.fabric;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.NodeInfo;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pkey;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortInfo.Field;
import io.rdmasim.sim.wire.PortState;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A port with its state, LIDs and counters. Port 0 is a switch's management port, and has no cable. */
@SuppressWarnings("EnumOrdinal") // The ordinals index the counters.
public final class Port {

    private static final int COUNTERS = PortCounter.values().length;

    private final Node node;
    private final Fabric fabric;
    private final int number;
    private final long guid;
    private final boolean ethernet;
    private final @Nullable LinkEnd link;
    private final long[] counters = new long[COUNTERS];
    private LinkRate rate;
    private long rateSince;
    private PortSettings settings;
    private PortState state;
    private int lid;
    private int lmc;
    private int smLid;
    private boolean hasManager;

    Port(Node node, Fabric fabric, int number) {
        Topology.PortRef self = new Topology.PortRef(node.id(), number);
        Topology.Cable cable = fabric.topology().cableAt(self);
        this.node = node;
        this.fabric = fabric;
        this.number = number;
        guid = fabric.topology().portGuid(self);
        rate = fabric.rateOf(cable);
        ethernet = fabric.roce() != null;
        settings = new PortSettings(fabric.dataLanes());
        link = cable == null ? null : new LinkEnd(node, this, cable, fabric);
        state = number == 0 ? PortState.ACTIVE : cable == null ? PortState.DOWN : trainedState();
    }

    public int number() {
        return number;
    }

    public long guid() {
        return guid;
    }

    /** Returns the port's base LID. */
    public int lid() {
        return lid;
    }

    /** Returns the LID mask control: the port has two to the power of this many LIDs. */
    public int lmc() {
        return lmc;
    }

    public boolean hasLid(int other) {
        return (other ^ lid) >>> lmc == 0;
    }

    /** Returns the port's LID with these path bits. Bits beyond the LMC are ignored. */
    public int lidWith(int pathBits) {
        return lid | (pathBits & (1 << lmc) - 1);
    }

    public int smLid() {
        return smLid;
    }

    public int mtu() {
        return fabric.mtu();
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

    public PortSettings settings() {
        return settings;
    }

    public int pkeyTableLength() {
        return ethernet ? 1 : node.spec().isSwitch() ? Pkey.PER_BLOCK : NodeInfo.PARTITIONS;
    }

    /** Returns this end of the port's cable. The port must have one. */
    public LinkEnd link() {
        return requireNonNull(link);
    }

    long sentBytes() {
        return link == null ? 0 : link.sentBytes();
    }

    public boolean hasCredit(int lane) {
        return link == null || link.credits.allow(lane);
    }

    public long counter(PortCounter counter) {
        return counters[counter.ordinal()];
    }

    public void count(PortCounter counter, long amount) {
        counters[counter.ordinal()] += amount;
    }

    int prefetch() {
        return (int) counter(PortCounter.RECEIVE_PACKETS) + settings.dataLanes() + (link == null ? 0 : link.prefetch());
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
        if (frame.dropReason != null) {
            return frame.dropReason;
        }
        if (!link().carried(frame)) {
            return DropReason.LINK_DOWN;
        }
        return state == PortState.INITIALIZE && !isSmp(frame) ? DropReason.PORT_INACTIVE : null;
    }

    /** Makes the port active at once, for a fabric that is already configured when the run starts. */
    public void startActive() {
        state = PortState.ACTIVE;
    }

    /** Clears the port's configuration and counters after its node has lost power. */
    public void reset() {
        settings = new PortSettings(fabric.dataLanes());
        hasManager = false;
        Arrays.fill(counters, 0);
        setLids(Lid.NONE, 0, Lid.NONE);
    }

    void setLids(int newLid, int newLmc, int newSmLid) {
        if (lid != newLid || lmc != newLmc || smLid != newSmLid) {
            if (lid != newLid || lmc != newLmc) {
                node.recorder().emit(new FabricEvent.LidAssigned(node.now(), node.id(), number, newLid, newLmc));
            }
            lid = newLid;
            lmc = newLmc;
            smLid = newSmLid;
            node.portChanged(this);
        }
    }

    void setRate(LinkRate trained) {
        if (!trained.equals(rate)) {
            recordIfSlow();
            rate = trained;
            rateSince = node.now();
        }
    }

    void recordIfSlow() {
        SlowLinks.check(node, this, rateSince);
    }

    Node node() {
        return node;
    }

    void setHasManager(boolean runs) {
        hasManager = runs;
    }

    /** Returns the state after link training. An InfiniBand port waits in Initialize for the subnet manager. */
    PortState trainedState() {
        return ethernet ? PortState.ACTIVE : PortState.INITIALIZE;
    }

    public PortInfo info(int askedThrough) {
        PortInfo info =
                PortInfo.ofHardware(rate, fabric.mtu(), fabric.dataLanes()).in(state);
        settings.describe(info);
        return info.set(Field.LID, lid)
                .set(Field.LMC, lmc)
                .set(Field.SM_LID, smLid)
                .set(Field.LOCAL_PORT, askedThrough)
                .set(Field.CAPABILITIES, info.get(Field.CAPABILITIES) | (hasManager ? PortInfo.IS_SM : 0))
                .set(Field.PKEY_VIOLATIONS, (int) Math.min(0xffff, counter(PortCounter.PKEY_VIOLATIONS)))
                .set(Field.QKEY_VIOLATIONS, (int) Math.min(0xffff, counter(PortCounter.QKEY_VIOLATIONS)));
    }

    void enter(PortState next) {
        if (next != state) {
            state = next;
            count(PortCounter.LINK_DOWNED, next == PortState.DOWN ? 1 : 0);
            node.recorder().emit(new FabricEvent.PortStateChanged(node.now(), node.id(), number, next));
            node.portChanged(this);
        }
    }

    private static boolean isSmp(Frame frame) {
        return frame instanceof Packet packet && packet.isSmp();
    }
}
