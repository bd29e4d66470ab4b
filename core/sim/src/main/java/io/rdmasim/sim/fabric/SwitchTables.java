package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;

/** A switch's forwarding tables, and the SMP attributes that read and write them. They are lost with the power. */
final class SwitchTables {
    final MulticastTable multicast = new MulticastTable();

    private final ForwardingTable unicast;
    private int linearTop;
    private int lifeTime;
    private boolean portStateChange;

    SwitchTables(ForwardingTable unicast, int linearTop) {
        this.unicast = unicast;
        this.linearTop = linearTop;
    }

    /** Returns the port for each LID. The array is replaced when the table grows. */
    byte[] routes() {
        return unicast.ports();
    }

    /** Returns the highest LID that is forwarded. */
    int linearTop() {
        return linearTop;
    }

    void linkChanged() {
        portStateChange = true;
    }

    Mad switchInfo(Mad request) {
        if (request.method() == Mad.SET) {
            SwitchInfo wanted = SwitchInfo.decode(Smp.data(request));
            linearTop = Math.min(wanted.linearTop(), Lid.MAX_UNICAST);
            lifeTime = wanted.lifeTime();
            unicast.reserve(linearTop);
            portStateChange &= !wanted.portStateChange();
        }
        return Smp.response(request, Mad.STATUS_OK, new SwitchInfo(linearTop, lifeTime, portStateChange).encode());
    }

    Mad unicastBlock(Mad request) {
        int block = request.modifier();
        if (block < 0 || block > Lid.MAX_UNICAST / Smp.DATA_BYTES) {
            return Smp.response(request, Mad.STATUS_INVALID_VALUE, Payload.EMPTY);
        }
        if (request.method() == Mad.SET) {
            unicast.setBlock(block, Smp.data(request));
        }
        return Smp.response(request, Mad.STATUS_OK, unicast.block(block));
    }

    Mad multicastBlock(Mad request) {
        if (!MulticastTable.isBlock(request.modifier())) {
            return Smp.response(request, Mad.STATUS_INVALID_VALUE, Payload.EMPTY);
        }
        if (request.method() == Mad.SET) {
            multicast.setBlock(request.modifier(), Smp.data(request));
        }
        return Smp.response(request, Mad.STATUS_OK, multicast.block(request.modifier()));
    }
}
