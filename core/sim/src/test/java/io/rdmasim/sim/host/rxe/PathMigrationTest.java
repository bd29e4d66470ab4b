package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.portDown;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.MigrationState;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two hosts with two ports each: port 1 carries the connection, and port 2 is in reserve. */
class PathMigrationTest {
    private static final String ONE = "h1";
    private static final String OTHER = "h2";

    private Rig rig;
    private Peer a;
    private Peer b;

    @BeforeEach
    void connect() {
        rig = new Rig(Generators.star(3, 2));
        a = new Peer(rig, ONE, QpType.RC);
        b = new Peer(rig, OTHER, QpType.RC);
        Peer.connect(a, b);
    }

    private void arm() {
        a.qp.modify(alternateTo(b));
        b.qp.modify(alternateTo(a));
        assertThat(write()).containsExactly("1 SUCCESS");
    }

    private static QpAttributes alternateTo(Peer other) {
        return new QpAttributes()
                .alternatePath(new QpAttributes.AlternatePath(
                        AhAttributes.local(2, other.device.port(2).lid()), 0, 15))
                .migration(MigrationState.REARM);
    }

    private List<String> write() {
        a.post(a.write(1, b, 0, 5000));
        rig.run(SECOND);
        return a.statuses();
    }

    private void assertBothMigrated() {
        assertThat(List.of(a, b)).allSatisfy(peer -> {
            QpAttributes now = peer.qp.query();
            assertThat(List.of(now.migration(), now.get(QpAttr.PORT), now.get(QpAttr.TIMEOUT)))
                    .containsExactly(MigrationState.MIGRATED, 2, 15);
            assertThat(peer.asyncEvents).containsOnlyOnce(AsyncEvent.Type.PATH_MIG);
        });
    }

    @Test
    void spentRetriesMoveBothEndsToTheAlternatePath() {
        arm();
        assertThat(List.of(a.qp.query().migration(), b.qp.query().migration())).containsOnly(MigrationState.ARMED);
        rig.inject(portDown().onCable(OTHER, 1));
        assertThat(write()).containsExactly("1 SUCCESS");
        assertThat(rig.count("rc.timeouts")).isEqualTo(7);
        assertBothMigrated();

        rig.inject(portDown().onCable(OTHER, 2));
        a.post(a.write(1, b, 0, 8));
        rig.run(2 * SECOND);
        assertThat(a.statuses()).as("there is no third path").containsExactly("1 RETRY_EXC_ERR");
    }

    @Test
    void aProcessCanMigrateByItself() {
        arm();
        a.qp.modify(new QpAttributes().migration(MigrationState.MIGRATED));
        assertThat(write()).containsExactly("1 SUCCESS");
        assertThat(rig.count("rc.timeouts")).isZero();
        assertBothMigrated();
    }

    @Test
    void oneSideAloneNeverBecomesArmed() {
        a.qp.modify(alternateTo(b));
        assertThat(write()).containsExactly("1 SUCCESS");
        assertThat(a.qp.query().migration()).isEqualTo(MigrationState.REARM);
        rig.inject(portDown().onCable(OTHER, 1));
        assertThat(write()).containsExactly("1 RETRY_EXC_ERR");
    }

    @Test
    void aMigrationThatComesTheWrongWayIsRefused() {
        a.qp.modify(alternateTo(b));
        b.qp.modify(alternateTo(b));
        assertThat(write()).containsExactly("1 SUCCESS");
        a.qp.modify(new QpAttributes().migration(MigrationState.MIGRATED));
        assertThat(write()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(b.asyncEvents).containsOnly(AsyncEvent.Type.PATH_MIG_ERR);
    }
}
