package io.rdmasim.sim.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.NodeInfo;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The part of the subnet management agent that every node has. */
final class PortAgent {
    private PortAgent() {}

    static Mad answer(Node node, Mad request, Port inPort) {
        Topology.NodeSpec spec = node.spec();
        boolean get = request.method() == Mad.GET;
        if (request.attribute() == Smp.PORT_INFO) {
            return portInfo(node, request, inPort);
        }
        if (request.attribute() == Smp.PKEY_TABLE && !spec.isSwitch()) {
            return pkeyBlock(request, inPort);
        }
        if (get && request.attribute() == Smp.NODE_INFO) {
            NodeInfo info =
                    new NodeInfo(spec.isSwitch(), spec.portCount(), spec.guid(), inPort.guid(), inPort.number());
            return Smp.response(request, Mad.STATUS_OK, info.encode());
        }
        if (get && request.attribute() == Smp.NODE_DESCRIPTION) {
            return Smp.response(
                    request,
                    Mad.STATUS_OK,
                    Payload.wrap(Arrays.copyOf(spec.name().getBytes(UTF_8), Smp.DATA_BYTES)));
        }
        return Smp.response(request, Mad.STATUS_UNSUPPORTED, Payload.EMPTY);
    }

    private static Mad portInfo(Node node, Mad request, Port inPort) {
        int number = request.modifier();
        if (number != 0 && !node.hasPort(number)) {
            return Smp.response(request, Mad.STATUS_INVALID_VALUE, Payload.EMPTY);
        }
        boolean isSwitch = node.spec().isSwitch();
        Port port = number == 0 && !isSwitch ? inPort : node.port(number);
        int status = Mad.STATUS_OK;
        if (request.method() == Mad.SET) {
            PortInfo wanted = PortInfo.decode(Smp.data(request));
            if (!isSwitch || number == 0) {
                port.setLids(wanted.lid(), wanted.smLid());
            }
            status = changeState(port, wanted.state());
        }
        return Smp.response(request, status, port.info(inPort.number()).encode(false));
    }

    private static Mad pkeyBlock(Mad request, Port port) {
        int perBlock = Smp.DATA_BYTES / Short.BYTES;
        int first = (request.modifier() & 0xffff) * perBlock;
        if (first >= port.pkeyTableLength()) {
            return Smp.response(request, Mad.STATUS_INVALID_VALUE, Payload.EMPTY);
        }
        ByteBuffer block = ByteBuffer.wrap(Smp.data(request).toArray());
        for (int i = 0; i < perBlock; i++) {
            if (request.method() == Mad.SET) {
                port.setPkey(first + i, block.getChar(i * Short.BYTES));
            }
            block.putChar(i * Short.BYTES, (char) port.pkey(first + i));
        }
        return Smp.response(request, Mad.STATUS_OK, Payload.wrap(block.array()));
    }

    /** A manager may only move a port one step up. Asking for the present state is allowed, as a Set may be resent. */
    private static int changeState(Port port, PortState wanted) {
        if (wanted == PortState.NO_CHANGE || wanted == port.state()) {
            return Mad.STATUS_OK;
        }
        if ((wanted == PortState.ARMED && port.state() == PortState.INITIALIZE)
                || (wanted == PortState.ACTIVE && port.state() == PortState.ARMED)) {
            port.enter(wanted);
            return Mad.STATUS_OK;
        }
        return Mad.STATUS_INVALID_VALUE;
    }
}
