package io.rdmasim.local;

import static io.rdmasim.api.AsyncEvent.Type.CLIENT_REREGISTER;
import static io.rdmasim.api.AsyncEvent.Type.SM_CHANGE;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpType;
import io.rdmasim.sim.event.SubnetEvent;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A subnet manager that loses its own link. */
class ManagerLinkTest {
    private static final String TREE = "topology: 'leaf-spine:leaves=2,spines=2,hosts=2'";

    private static List<String> states(Rig rig, String node) {
        return rig.events(node, SubnetEvent.ManagerStateChanged.class).stream()
                .map(event -> event.time() / SECOND + " " + event.state())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"wire", "coarse"})
    void aMasterStepsDownAtItsNextSweepAndOnItsReturnAllRegisterAgain(String timing) {
        Rig rig = Rig.on("topology: 'star:3', timing: " + timing, """
                machines: [{hosts: 'h[1-2]', ipoib: {mode: datagram}}]
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, start: 30s}]
                faults: [{at: 1s, do: port-down, hosts: h0, for: 25s}]
                """);
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(20 * SECOND);
        assertThat(rig.count("sm.masters")).isZero();
        rig.runUntil(31 * SECOND);
        assertThat(states(rig, "h0")).containsExactly("0 MASTER", "10 DISCOVERING", "26 MASTER");
        assertThat(bystander.asyncEvents).containsExactly(CLIENT_REREGISTER);
        assertThat(rig.resultSoFar().metrics()).containsEntry("sm.masters", 1L).containsEntry("connections.up", 1L);
        assertThat(rig.resultSoFar().measure("sm.failover_s")).isBetween(25.0, 25.1);
    }

    @Test
    void aFlapBetweenTwoSweepsGoesUnnoticed() {
        Rig rig = Rig.star("faults: [{at: 1s, do: port-down, hosts: h0, for: 5s}]");
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(30 * SECOND);
        assertThat(states(rig, "h0")).containsExactly("0 MASTER");
        assertThat(bystander.asyncEvents).isEmpty();
        assertThat(rig.resultSoFar().measure("sm.failover_s")).isBetween(5.0, 5.1);
    }

    @Test
    void aMasterThatLosesItsLinkInMidSweepConfiguresNothing() {
        Rig rig = Rig.on(TREE, """
                sm: {smp_time: 1ms}
                faults: [{at: 1s, do: port-down, hosts: h3}, {at: 1010ms, do: port-down, hosts: h0}]
                """);
        rig.runUntil(5 * SECOND);
        assertThat(states(rig, "h0")).containsExactly("0 MASTER", "1 DISCOVERING");
        assertThat(rig.events("h0", SubnetEvent.Sweep.class)).isEmpty();
    }

    @Test
    void aMasterWhoseStandbyTookOverIsHandedTheSubnetBack() {
        Rig rig = Rig.on(TREE, "sm: {hosts: 'h0,h3'}\nfaults: [{at: 1s, do: port-down, hosts: master-sm, for: 60s}]");
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(50 * SECOND);
        assertThat(rig.count("sm.masters")).isEqualTo(1);
        rig.runUntil(62 * SECOND);
        assertThat(states(rig, "h0")).startsWith("0 MASTER", "10 DISCOVERING").endsWith("61 MASTER");
        assertThat(states(rig, "h3")).containsExactly("0 STANDBY", "40 DISCOVERING", "40 MASTER", "61 STANDBY");
        assertThat(bystander.asyncEvents).containsExactly(SM_CHANGE, CLIENT_REREGISTER, SM_CHANGE, CLIENT_REREGISTER);
    }

    /** The quicker master hands over after the other has read its state, but before that one's discovery has ended. */
    @Test
    void aHandoverThatOvertakesADiscoveryIsNotLost() {
        Rig rig = Rig.on(TREE, """
                sm: [{hosts: h0, smp_time: 10ms}, {hosts: h1, smp_time: 5ms}]
                faults: [{at: 1s, do: port-down, hosts: h0, for: 60s}]
                """);
        rig.runUntil(65 * SECOND);
        assertThat(states(rig, "h0")).containsExactly("0 MASTER", "11 DISCOVERING", "61 MASTER");
    }

    @Test
    void aStandbyWithoutItsLinkNeverTakesOver() {
        Rig rig = Rig.on(TREE, "sm: {hosts: 'h0,h3'}\nfaults: [{at: 1s, do: port-down, hosts: h3, for: 60s}]");
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(120 * SECOND);
        assertThat(states(rig, "h3")).containsExactly("0 STANDBY", "40 DISCOVERING", "61 STANDBY");
        assertThat(bystander.asyncEvents).isEmpty();
        assertThat(rig.resultSoFar().measure("sm.failover_s")).isZero();
    }

    @Test
    void aManagerOnASwitchStaysMasterAndHasThoseItLostRegisterAgain() {
        Rig rig = Rig.on(TREE, "sm: {switches: spine0}\nfaults: [{at: 1s, do: port-down, switches: spine0, for: 25s}]");
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(40 * SECOND);
        assertThat(states(rig, "spine0")).containsExactly("0 MASTER");
        assertThat(bystander.asyncEvents).containsExactly(CLIENT_REREGISTER);
    }
}
