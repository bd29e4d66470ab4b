package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.BITS_PER_SECOND;
import static io.rdmasim.sim.fabric.LinkTable.LATENCY;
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
import io.rdmasim.sim.wire.Qpn;
import org.jspecify.annotations.Nullable;

/** A port with its state, LIDs and counters. Port 0 is a switch's management port, and has no cable. */
@SuppressWarnings("EnumOrdinal") // The ordinals index the counters.
public final class Port {
    private static final int COUNTERS = PortCounter.values().length;

    private final Node node;
    private final FabricShard part;
    private final int number;
    private final int row;
    private final long guid;
    private final boolean ethernet;
    private final Topology.@Nullable Cable cable;
    private final Links links;
    private final LinkTable table;

    /** Made on first use, because most links of a large fabric meet no fault. */
    private @Nullable LinkEnd link;

    /** What {@link #count} has added, or null while that is nothing. Packets and data are counted in the table. */
    private long @Nullable [] counters;

    private LinkRate rate;
    private long rateSince;
    private PortSettings settings;

    // These repeat what nearly every packet needs of the settings, so that it need not read those.
    private int firstPkey;
    private boolean passesDefaults;

    private PortState state;
    private int lid;
    private int lmc;
    private int smLid;
    private boolean hasManager;

    Port(Node node, FabricShard part, int number) {
        Fabric fabric = part.fabric();
        Topology.PortRef self = new Topology.PortRef(node.id(), number);
        cable = fabric.topology().cableAt(self);
        this.node = node;
        this.part = part;
        this.number = number;
        guid = fabric.topology().portGuid(self);
        rate = fabric.rateOf(cable);
        ethernet = fabric.roce() != null;
        links = node.links;
        table = links.table;
        row = node.rowOf(number);
        settings = new PortSettings(this, fabric.dataLanes());
        state = number == 0 ? PortState.ACTIVE : cable == null ? PortState.DOWN : trainedState();
        if (cable != null) {
            table.connect(row, cable.other(self));
            table.set(row, LATENCY, fabric.latencyOf(cable));
            table.set(row, BITS_PER_SECOND, rate.bitsPerSecond());
            links.credits.size(row, rate, 0);
        }
        updateFlags();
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
        return part.fabric().mtu();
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

    public int pkey(int index) {
        return index == 0 ? firstPkey : settings.pkey(index);
    }

    /** Returns the lane on which an adapter's port sends a packet. */
    public int laneFor(Packet packet) {
        return passesDefaults && packet.serviceLevel == 0 && packet.destQp != Qpn.SMI ? 0 : settings.laneFor(packet, 0);
    }

    /** Tells whether the lane that the port has chosen for a packet is in operation. */
    public boolean carries(Packet packet) {
        return packet.lane == 0 || settings.carries(packet, packet.lane);
    }

    public int pkeyTableLength() {
        return ethernet ? 1 : node.spec().isSwitch() ? Pkey.PER_BLOCK : NodeInfo.PARTITIONS;
    }

    /** Returns this end of the port's cable. The port must have one. */
    public LinkEnd link() {
        if (link == null) {
            link = new LinkEnd(node, this, requireNonNull(cable), part.fabric());
        }
        return link;
    }

    /** Transmits a frame after those already handed to the link. The caller must check that there is credit for it. */
    public void transmit(Frame frame) {
        links.transmit(node, number, frame);
    }

    public boolean hasCredit(int lane) {
        return cable == null || links.credits.allow(row, lane);
    }

    public long counter(PortCounter counter) {
        return switch (counter) {
                    case TRANSMIT_DATA -> table.get(row, LinkTable.TRANSMIT_DATA);
                    case RECEIVE_DATA -> table.get(row, LinkTable.RECEIVE_DATA);
                    case TRANSMIT_PACKETS -> table.get(row, LinkTable.TRANSMIT_PACKETS);
                    case RECEIVE_PACKETS -> table.get(row, LinkTable.RECEIVE_PACKETS);
                    default -> 0;
                }
                + (counters == null ? 0 : counters[counter.ordinal()]);
    }

    public void count(PortCounter counter, long amount) {
        if (amount != 0) {
            counters = counters == null ? new long[COUNTERS] : counters;
            counters[counter.ordinal()] += amount;
        }
    }

    /** Why the port cannot send this packet now, or null if it can. */
    public @Nullable DropReason refusalToSend(Frame frame) {
        if (state == PortState.ACTIVE) {
            return null;
        }
        return state == PortState.DOWN ? DropReason.LINK_DOWN : frame.isSmp() ? null : DropReason.PORT_INACTIVE;
    }

    /** Makes the port active at once, for a fabric that is already configured when the run starts. */
    public void startActive() {
        state = PortState.ACTIVE;
        updateFlags();
    }

    /** Clears the port's configuration and counters after its node has lost power. */
    public void reset() {
        settings = new PortSettings(this, part.fabric().dataLanes());
        hasManager = false;
        updateFlags();
        counters = null;
        table.clearCounters(row);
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
            table.set(row, BITS_PER_SECOND, rate.bitsPerSecond());
            rateSince = node.now();
        }
    }

    void recordIfSlow() {
        SlowLinks.check(node, this, rateSince);
    }

    /** Returns the port's row in the {@link LinkTable}. */
    int row() {
        return row;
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
        PortInfo info = part.hardwareInfo(rate).in(state);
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
            updateFlags();
            count(PortCounter.LINK_DOWNED, next == PortState.DOWN ? 1 : 0);
            node.recorder().emit(new FabricEvent.PortStateChanged(node.now(), node.id(), number, next));
            node.portChanged(this);
        }
    }

    /** Brings the table's summary of the port up to date. Call it whenever the state or the settings change. */
    void updateFlags() {
        table.mark(row, LinkTable.UP, state != PortState.DOWN);
        table.mark(row, LinkTable.INITIALIZING, state == PortState.INITIALIZE);
        table.mark(row, LinkTable.ACTIVE, state == PortState.ACTIVE);
        firstPkey = settings.pkey(0);
        passesDefaults = settings.passesDefaults();
        table.mark(row, LinkTable.PASSES_DEFAULTS, passesDefaults);
    }
}
