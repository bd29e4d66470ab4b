package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.NodeInfo;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Pkey;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortInfo.Field;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** The part of the subnet management agent that every node has. */
final class PortAgent {

    private static final int FIRST_LOW_PRIORITY_BLOCK = 1;

    private PortAgent() {}

    static Mad answer(ManagedNode node, Mad request, Port inPort) {
        Topology.NodeSpec spec = node.spec();
        // On an adapter, an SMP addresses the tables of the port that received it. On a switch, the attribute modifier
        // names the port.
        return switch (request.attribute()) {
            case Smp.PORT_INFO -> portInfo(node, request, inPort);
            case Smp.PKEY_TABLE ->
                pkeyBlock(node, request, spec.isSwitch() ? request.modifier() >>> 16 : inPort.number());
            case Smp.SL_TO_VL_TABLE -> laneTable(node, request, inPort);
            case Smp.VL_ARBITRATION_TABLE -> readOnly(request, arbitration(request, inPort));
            case Smp.NODE_INFO ->
                readOnly(
                        request,
                        new NodeInfo(spec.isSwitch(), spec.portCount(), spec.guid(), inPort.guid(), inPort.number())
                                .encode());
            case Smp.NODE_DESCRIPTION -> readOnly(request, Smp.description(spec.description()));
            case Smp.GUID_INFO ->
                readOnly(
                        request,
                        Payload.wrap(ByteBuffer.allocate(Long.BYTES)
                                .putLong(inPort.guid())
                                .array()));
            default -> Smp.response(request, Mad.STATUS_UNSUPPORTED, Payload.EMPTY);
        };
    }

    private static Mad readOnly(Mad request, Payload data) {
        return Smp.response(request, request.method() == Mad.GET ? Mad.STATUS_OK : Mad.STATUS_UNSUPPORTED, data);
    }

    private static Mad invalid(Mad request) {
        return Smp.response(request, Mad.STATUS_INVALID_VALUE, Payload.EMPTY);
    }

    /**
     * Gets or sets PortInfo. The modifier's top bit is ignored: it only says that the manager supports extended speeds.
     */
    private static Mad portInfo(ManagedNode node, Mad request, Port inPort) {
        int number = request.modifier() & Integer.MAX_VALUE;
        if (number > node.spec().portCount()) {
            return invalid(request);
        }
        boolean isSwitch = node.spec().isSwitch();
        Port port = number == 0 && !isSwitch ? inPort : node.port(number);
        boolean valid = request.method() == Mad.GET || write(node, port, PortInfo.decode(Smp.data(request)));
        return Smp.response(
                request,
                valid ? Mad.STATUS_OK : Mad.STATUS_INVALID_VALUE,
                port.info(inPort.number()).encode());
    }

    private static boolean write(ManagedNode node, Port port, PortInfo wanted) {
        PortInfo current = port.info(0);
        int physical = wanted.get(Field.PHYSICAL_STATE);
        if (!canMove(port.state(), wanted.state())
                || (physical != 0 && physical != current.get(Field.PHYSICAL_STATE))) {
            return false;
        }
        port.settings().write(wanted, current);
        if (!node.spec().isSwitch() || port.number() == 0) {
            port.setLids(wanted.lid(), wanted.get(Field.LMC), wanted.smLid());
        }
        if (wanted.state() != PortState.NO_CHANGE && port.state() != PortState.DOWN && port.number() > 0) {
            // A port that is set to Down while its link is intact returns to Initialize at once.
            port.enter(wanted.state() == PortState.DOWN ? PortState.INITIALIZE : wanted.state());
        }
        if (wanted.get(Field.CLIENT_REREGISTER) == 1) {
            node.managerAsks(ManagedNode.Prompt.REREGISTER, port);
        }
        return true;
    }

    /**
     * Tells whether a manager may request this state change. A port goes up only one step at a time. Requesting the
     * current state is allowed, because a Set may be retransmitted.
     */
    private static boolean canMove(PortState from, PortState to) {
        return switch (to) {
            case NO_CHANGE, DOWN -> true;
            case INITIALIZE -> from == to;
            case ARMED -> from == to || from == PortState.INITIALIZE;
            case ACTIVE -> from == to || from == PortState.ARMED;
        };
    }

    private static Mad pkeyBlock(ManagedNode node, Mad request, int number) {
        int first = (request.modifier() & 0xffff) * Pkey.PER_BLOCK;
        if (number > node.spec().portCount() || first >= node.port(number).pkeyTableLength()) {
            return invalid(request);
        }
        PortSettings settings = node.port(number).settings();
        ByteBuffer block = ByteBuffer.wrap(Smp.data(request).toArray());
        boolean changed = false;
        for (int i = 0; i < Pkey.PER_BLOCK; i++) {
            if (request.method() == Mad.SET) {
                changed |= settings.pkey(first + i) != block.getChar(i * Short.BYTES);
                settings.setPkey(first + i, block.getChar(i * Short.BYTES));
            }
            block.putChar(i * Short.BYTES, (char) settings.pkey(first + i));
        }
        if (changed) {
            node.managerAsks(ManagedNode.Prompt.NEW_PKEYS, node.port(number));
        }
        return Smp.response(request, Mad.STATUS_OK, Payload.wrap(block.array()));
    }

    /**
     * Gets or sets an SL-to-VL table. A switch has one for each pair of input and output port, and one Set may cover
     * all inputs or all outputs.
     */
    private static Mad laneTable(Node node, Mad request, Port inPort) {
        int highest = node.spec().portCount();
        int modifier = node.spec().isSwitch() ? request.modifier() : inPort.number();
        int in = modifier >> 8 & 0xff;
        int out = modifier & 0xff;
        if (in > highest || out > highest) {
            return invalid(request);
        }
        if (request.method() == Mad.SET) {
            long table = ByteBuffer.wrap(Smp.data(request).toArray()).getLong();
            ports(out, highest, (modifier & Smp.ALL_OUTPUTS) != 0)
                    .forEach(output -> ports(in, highest, (modifier & Smp.ALL_INPUTS) != 0)
                            .forEach(input -> node.port(output).settings().setLaneTable(input, highest, table)));
        }
        long table = node.port(out).settings().laneTable(in);
        return Smp.response(request, Mad.STATUS_OK, Payload.ofLong(table));
    }

    private static IntStream ports(int named, int highest, boolean all) {
        return all ? IntStream.rangeClosed(0, highest) : IntStream.of(named);
    }

    /** Reports the VL arbitration table. Lanes are served round robin, so all have equal weight at low priority. */
    private static Payload arbitration(Mad request, Port port) {
        ByteBuffer block = ByteBuffer.allocate(Smp.DATA_BYTES);
        if (request.modifier() >>> 16 == FIRST_LOW_PRIORITY_BLOCK) {
            IntStream.range(0, port.settings().dataLanes())
                    .forEach(lane -> block.put((byte) lane).put((byte) 1));
        }
        return Payload.wrap(block.array());
    }
}
