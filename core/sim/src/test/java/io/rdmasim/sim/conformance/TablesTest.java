package io.rdmasim.sim.conformance;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.machines;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.MigrationState;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.verbs.DeviceModel;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against ibv_modify_qp, and posting, in every state of every type of queue pair. */
class TablesTest {
    private static final List<QpState> BRING_UP = List.of(QpState.INIT, QpState.RTR, QpState.RTS, QpState.SQD);
    private static final List<List<String>> TRANSITIONS = rows("h-modify-qp.tsv");

    private Stage stage;
    private Device device;
    private ProtectionDomain pd;
    private CompletionQueue cq;
    private AhAttributes path;

    private static List<List<String>> rows(String file) {
        return Recording.read(file)
                .lines()
                .skip(1)
                .map(line -> List.of(line.split("\t", -1)))
                .toList();
    }

    private void open(String model) {
        stage = new Stage(1, machines(device(DeviceModel.valueOf(model.toUpperCase(Locale.ROOT)))));
        device = stage.process(Side.A).device();
        pd = device.allocPd();
        cq = device.createCq(16);
        path = AhAttributes.global(1, 0, Addresses.ipv4(1), device.defaultGidIndex());
    }

    /** The kernel's core checks these, so they hold for both devices. */
    @ParameterizedTest
    @ValueSource(strings = {"rxe", "hca"})
    void everyTransitionGivesTheSameErrnoAndState(String model) {
        open(model);
        assertThat(TRANSITIONS).hasSize(676);
        assertThat(TRANSITIONS.stream().filter(row -> !row.get(1).equals("SQE")))
                .allSatisfy(row -> {
                    QueuePair qp = create(row.get(0), QpState.valueOf(row.get(1)));
                    assertThat(List.of(modify(qp, row), qp.state().name()))
                            .as("%s", row)
                            .isEqualTo(row.subList(6, 8));
                });
    }

    /** The table's other rows say that no way into SQE was found. */
    @ParameterizedTest
    @EnumSource(QpType.class)
    void aFailedSendNeverLeadsToSqe(QpType type) {
        open("rxe");
        assertThat(TRANSITIONS.stream().filter(row -> row.get(1).equals("SQE")).map(row -> row.get(3)))
                .containsOnly("from-state-unreachable");
        QueuePair qp = create(type.name(), QpState.RTS);
        qp.postSend(send(type, new Sge(0, 8, 0xbad)));
        stage.run(MILLISECOND);
        assertThat(qp.state()).isEqualTo(QpState.ERR);
    }

    @Test
    void postingInEveryStateGivesTheSameErrnoCompletionAndState() {
        open("rxe");
        Sge buffer = pd.regMr(64, Access.LOCAL_WRITE).sge(0, 64);
        assertThat(rows("h-post-by-state.tsv")).hasSize(36).allSatisfy(row -> {
            QueuePair qp = create(row.get(0), QpState.valueOf(row.get(1)));
            String errno = errno(() -> {
                if (row.get(2).equals("post_send")) {
                    qp.postSend(send(QpType.valueOf(row.get(0)), buffer));
                } else {
                    qp.postRecv(1, buffer);
                }
            });
            stage.run(40 * MILLISECOND);
            WorkCompletion completion = cq.poll();
            assertThat(List.of(
                            errno,
                            completion == null ? "none" : completion.status().name(),
                            qp.state().name()))
                    .as("%s", row)
                    .isEqualTo(row.subList(3, 6));
            qp.destroy();
        });
    }

    private SendRequest send(QpType type, Sge buffer) {
        return type == QpType.UD
                ? SendRequest.datagram(1, pd.createAh(path), 0x999, 1, buffer)
                : SendRequest.send(1, buffer);
    }

    /** By the table's own rows. */
    private QueuePair create(String type, QpState wanted) {
        QueuePair qp = pd.createQp(QpInit.of(QpType.valueOf(type), cq, QpCapacity.of(4, 4)));
        for (QpState next : wanted == QpState.ERR
                ? List.of(QpState.INIT, QpState.ERR)
                : BRING_UP.subList(0, BRING_UP.indexOf(wanted) + 1)) {
            List<String> step = List.of(type, qp.state().name(), next.name(), "required");
            assertThat(modify(
                            qp,
                            TRANSITIONS.stream()
                                    .filter(row -> row.subList(0, 4).equals(step))
                                    .findFirst()
                                    .orElseThrow()))
                    .isEqualTo("0");
        }
        return qp;
    }

    /** Every value is a valid one, so only the mask decides. */
    private String modify(QueuePair qp, List<String> row) {
        int mask = Integer.decode(row.get(5));
        QpAttributes attributes = (mask & 1) == 0 ? new QpAttributes() : QpAttributes.to(QpState.valueOf(row.get(2)));
        for (QpAttr attribute : EnumSet.complementOf(EnumSet.of(QpAttr.STATE))) {
            mask >>= 1;
            if ((mask & 1) == 1) {
                switch (attribute) {
                    case CUR_STATE -> attributes.assumedState(qp.state());
                    case AV -> attributes.path(path);
                    case ALT_PATH -> attributes.alternatePath(new QpAttributes.AlternatePath(path, 0, 14));
                    case PATH_MIG_STATE -> attributes.migration(MigrationState.MIGRATED);
                    case PATH_MTU -> attributes.set(attribute, 1024);
                    case PKEY_INDEX -> attributes.set(attribute, 0);
                    case TIMEOUT, DEST_QPN -> attributes.set(attribute, 18);
                    default -> attributes.set(attribute, 1);
                }
            }
        }
        return errno(() -> qp.modify(attributes));
    }

    private static String errno(Runnable call) {
        return Program.result(call).replace("-1 errno=", "");
    }
}
