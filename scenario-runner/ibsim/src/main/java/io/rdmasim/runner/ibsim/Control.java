package io.rdmasim.runner.ibsim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.topology.TopologyWriter;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.scenario.UmadPort;
import io.rdmasim.sim.wire.Smp;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Answers the 80-byte control messages with which a program connects and asks about its port. Their fields are in the
 * host's byte order.
 */
final class Control {
    static final int BYTES = 80;

    private static final int MAGIC = 0xdeadbeef;
    private static final int CLIENT_AT = 4;
    private static final int TYPE_AT = 8;
    private static final int DATA_AT = 16;
    private static final int NAME_AT = 12;
    private static final int NAME_BYTES = 32;

    private static final int REFUSED = 0;
    private static final int CONNECT = 1;
    private static final int DISCONNECT = 2;
    private static final int VENDOR = 4;
    private static final int NODE_INFO = 7;
    private static final int PORT_INFO = 8;
    private static final int SET_MANAGER = 9;
    private static final int PKEYS = 10;

    private final Scenario scenario;
    private final Simulation simulation;
    private final List<Slot> slots;
    private final Consumer<String> warn;
    private final Map<Integer, UmadPort> attachments = new HashMap<>();

    Control(Scenario scenario, Simulation simulation, List<Slot> slots, Consumer<String> warn) {
        this.scenario = scenario;
        this.simulation = simulation;
        this.slots = slots;
        this.warn = warn;
    }

    /** Turns the message into its reply. Returns false if it is not a message of this protocol, which gets no reply. */
    boolean answer(ByteBuffer message, InetSocketAddress from) {
        message.order(ByteOrder.nativeOrder());
        if (message.getInt(0) != MAGIC) {
            return false;
        }
        ByteBuffer data = message.slice(DATA_AT, BYTES - DATA_AT).order(ByteOrder.nativeOrder());
        int type = message.getInt(TYPE_AT);
        int number = message.getInt(CLIENT_AT);
        boolean done = type == CONNECT
                ? connect(data, from)
                : number >= 0 && number < slots.size() && serve(type, slots.get(number), data);
        message.putInt(TYPE_AT, done ? type : REFUSED);
        return true;
    }

    private boolean connect(ByteBuffer data, InetSocketAddress from) {
        String name = UTF_8.decode(data.slice(NAME_AT, NAME_BYTES)).toString().split("\0", -1)[0];
        NodeSpec node = scenario.topology().nodes().stream()
                .filter(each -> name.isEmpty() || isCalled(each, name))
                .findFirst()
                .orElse(null);
        int port = data.getInt(0);
        slots.forEach(Slot::closeIfAbandoned);
        int number = IntStream.range(0, slots.size())
                .filter(index -> slots.get(index).client() == null)
                .findFirst()
                .orElse(-1);
        if (node == null || number < 0 || port < 1 || port > 0xffff) {
            warn.accept("refused a program: "
                    + (node == null
                            ? "SIM_HOST '" + name + "' is no node's name, description or id"
                            : number < 0 ? "all " + slots.size() + " places are taken" : "it gave no UDP port"));
            return false;
        }
        Slot slot = slots.get(number);
        slot.open(
                attachments.computeIfAbsent(node.id(), id -> new UmadPort(simulation, scenario.topology(), id)),
                new InetSocketAddress(from.getAddress(), port));
        if (data.getInt(2 * Integer.BYTES) != 0 && !setManager(requireNonNull(slot.client()), true)) {
            slot.close();
            return false;
        }
        data.putInt(0, number)
                .put(NAME_AT, Arrays.copyOf(TopologyWriter.idOf(node).getBytes(UTF_8), NAME_BYTES));
        return true;
    }

    private boolean serve(int type, Slot slot, ByteBuffer data) {
        Slot.Client client = slot.client();
        if (client == null) {
            return false;
        }
        UmadPort attachment = client.attachment;
        switch (type) {
            case DISCONNECT -> slot.close();
            case VENDOR ->
                data.put(new byte[data.remaining()])
                        .putInt(0, (int) (attachment.port().guid() >>> 40));
            case NODE_INFO -> data.put(attachment.read(Smp.NODE_INFO, 0).toArray());
            case PORT_INFO ->
                data.put(attachment.read(Smp.PORT_INFO, data.get(0) & 0xff).toArray());
            case PKEYS -> data.put(attachment.read(Smp.PKEY_TABLE, 0).toArray());
            case SET_MANAGER -> {
                return setManager(client, data.getInt(0) != 0);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean setManager(Slot.Client client, boolean wanted) {
        if (wanted == client.isManager) {
            return true;
        }
        int node = client.attachment.nodeId();
        if (wanted && (client.attachment.hasManager() || scenario.runsManager(node))) {
            warn.accept("refused a subnet manager: "
                    + scenario.topology().node(node).name()
                    + " already runs one; give it another SIM_HOST, or the scenario 'sm: external'");
            return false;
        }
        client.isManager = wanted;
        client.attachment.setManager(wanted ? client : null);
        return true;
    }

    /** Tells whether a node has this name. libumad2sim sends at most the first 31 bytes of it. */
    private static boolean isCalled(NodeSpec node, String name) {
        return Stream.of(node.name(), node.description(), TopologyWriter.idOf(node))
                .anyMatch(known -> name.length() == NAME_BYTES - 1 ? known.startsWith(name) : known.equals(name));
    }
}
