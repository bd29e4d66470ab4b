package io.rdmasim.sim.host.verbs;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Access;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.wire.Qpn;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QpContextTest {
    @Test
    void eachAttributeKeepsItsLargestValue() {
        Rig rig = new Rig(Generators.star(3, 1));
        Peer peer = new Peer(rig, "h1", QpType.RC);
        int depth = peer.device.attributes().maxRdAtomic();
        Map<QpAttr, Integer> largest = Map.ofEntries(
                entry(QpAttr.PKEY_INDEX, peer.device.port(1).pkeyTableLength() - 1),
                entry(QpAttr.ACCESS_FLAGS, Peer.REMOTE_ACCESS | Access.LOCAL_WRITE | Access.MW_BIND),
                entry(QpAttr.PATH_MTU, 4096),
                entry(QpAttr.DEST_QPN, Qpn.MAX),
                entry(QpAttr.RQ_PSN, 0xff_ffff),
                entry(QpAttr.SQ_PSN, 0xff_fffe),
                entry(QpAttr.MAX_DEST_RD_ATOMIC, depth),
                entry(QpAttr.MAX_QP_RD_ATOMIC, depth),
                entry(QpAttr.MIN_RNR_TIMER, 31),
                entry(QpAttr.TIMEOUT, 31),
                entry(QpAttr.RETRY_CNT, 7),
                entry(QpAttr.RNR_RETRY, 7));

        peer.connect(
                new Peer(rig, "h2", QpType.RC),
                step -> largest.forEach((attribute, value) -> Peer.override(step, attribute, value)));

        QpAttributes queried = peer.qp.query();
        assertThat(largest)
                .allSatisfy((attribute, value) ->
                        assertThat(queried.get(attribute)).as("%s", attribute).isEqualTo(value));
    }

    @Test
    void anAttributeWithoutARangeIsReadBackAsItWasSet() {
        Rig rig = new Rig(Generators.star(3, 1));
        Peer peer = new Peer(rig, "h1", QpType.RC);
        Peer.connect(peer, new Peer(rig, "h2", QpType.RC));

        peer.qp.modify(QpAttributes.to(QpState.SQD).set(QpAttr.EN_SQD_ASYNC_NOTIFY, 1 << 20));

        assertThat(peer.qp.query().get(QpAttr.EN_SQD_ASYNC_NOTIFY)).isEqualTo(1 << 20);
    }
}
