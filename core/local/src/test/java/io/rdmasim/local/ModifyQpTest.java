package io.rdmasim.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import java.io.IOException;
import java.io.InputStream;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Against ibv_modify_qp on a real kernel. UC and path migration are not modelled, so their rows are left out. */
class ModifyQpTest {
    private static final List<QpState> BRING_UP = List.of(QpState.INIT, QpState.RTR, QpState.RTS, QpState.SQD);

    private final Rig rig = Rig.star("");

    @Test
    void everyRecordedTransitionGivesTheSameErrnoAndState() throws IOException {
        List<List<String>> rows;
        try (InputStream in = getClass().getResourceAsStream("/linux/h-modify-qp.tsv")) {
            rows = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .skip(1)
                    .map(line -> List.of(line.split("\t", -1)))
                    .filter(row -> !row.get(0).equals("UC")
                            && !row.get(3).equals("from-state-unreachable")
                            && !row.get(4).equals("PATH_MIG_STATE"))
                    .toList();
        }
        assertThat(rows).hasSizeGreaterThan(400).allSatisfy(row -> {
            Peer peer = new Peer(rig, "h1", QpType.valueOf(row.get(0)));
            bringTo(peer, QpState.valueOf(row.get(1)), rows, row.get(0));
            assertThat(List.of(modify(peer, row), peer.qp.state().name()))
                    .as("%s", row)
                    .isEqualTo(row.subList(6, 8));
        });
    }

    /** By the table's own rows. */
    private void bringTo(Peer peer, QpState wanted, List<List<String>> rows, String type) {
        for (QpState next : wanted == QpState.ERR
                ? List.of(QpState.INIT, QpState.ERR)
                : BRING_UP.subList(0, BRING_UP.indexOf(wanted) + 1)) {
            List<String> step = List.of(type, peer.qp.state().name(), next.name(), "required");
            assertThat(modify(
                            peer,
                            rows.stream()
                                    .filter(row -> row.subList(0, 4).equals(step))
                                    .findFirst()
                                    .orElseThrow()))
                    .isEqualTo("0");
        }
    }

    private String modify(Peer peer, List<String> row) {
        int mask = Integer.decode(row.get(5));
        QpAttributes attributes = (mask & 1) == 0 ? new QpAttributes() : QpAttributes.to(QpState.valueOf(row.get(2)));
        for (QpAttr attribute : EnumSet.complementOf(EnumSet.of(QpAttr.STATE))) {
            mask >>= 1;
            if ((mask & 1) == 1) {
                attributes.set(attribute, attribute == QpAttr.PATH_MTU ? 1024 : attribute == QpAttr.PKEY_INDEX ? 0 : 1);
            }
        }
        try {
            rig.in("h1", () -> peer.qp.modify(attributes));
            return "0";
        } catch (RdmaException e) {
            return e.errno().name();
        }
    }
}
