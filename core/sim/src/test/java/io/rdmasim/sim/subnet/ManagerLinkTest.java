package io.rdmasim.sim.subnet;

import static io.rdmasim.api.AsyncEvent.Type.CLIENT_REREGISTER;
import static io.rdmasim.api.AsyncEvent.Type.SM_CHANGE;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.manager;
import static io.rdmasim.sim.rig.Parts.managers;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.timing;
import static io.rdmasim.sim.rig.Subnets.states;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpType;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A subnet manager that loses its own link. */
class ManagerLinkTest {
    private static final Topology TREE = leafSpine(2, 2, 2);

    @ParameterizedTest
    @EnumSource
    void aMasterStepsDownAtItsNextSweepAndOnItsReturnAllRegisterAgain(Timing timing) {
        Rig rig = Rig.on(
                star(3),
                timing(timing),
                machines(set(IpoibSettings::mode, IpoibSettings.Mode.DATAGRAM), "h1", "h2"),
                server().on("h1"),
                client().on("h2").to("h1").startingAt(30 * SECOND),
                portDown().on("h0").at(SECOND).lasting(25 * SECOND));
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
        Rig rig = Rig.star(portDown().on("h0").at(SECOND).lasting(5 * SECOND));
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(30 * SECOND);
        assertThat(states(rig, "h0")).containsExactly("0 MASTER");
        assertThat(bystander.asyncEvents).isEmpty();
        assertThat(rig.resultSoFar().measure("sm.failover_s")).isBetween(5.0, 5.1);
    }

    @Test
    void aMasterThatLosesItsLinkInMidSweepConfiguresNothing() {
        Rig rig = Rig.on(
                TREE,
                sm(set(Timers::smpTime, MILLISECOND)),
                portDown().on("h3").at(SECOND),
                portDown().on("h0").at(1010 * MILLISECOND));
        rig.runUntil(5 * SECOND);
        assertThat(states(rig, "h0")).containsExactly("0 MASTER", "1 DISCOVERING");
        assertThat(rig.events("h0", SubnetEvent.Sweep.class)).isEmpty();
    }

    @Test
    void aMasterWhoseStandbyTookOverIsHandedTheSubnetBack() {
        Rig rig = Rig.on(
                TREE,
                managers("h0", "h3"),
                portDown().on("h0", "h3").ifMaster().at(SECOND).lasting(60 * SECOND));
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
        Rig rig = Rig.on(
                TREE,
                manager("h0", set(Timers::smpTime, 10 * MILLISECOND)),
                manager("h1", set(Timers::smpTime, 5 * MILLISECOND)),
                portDown().on("h0").at(SECOND).lasting(60 * SECOND));
        rig.runUntil(65 * SECOND);
        assertThat(states(rig, "h0")).containsExactly("0 MASTER", "11 DISCOVERING", "61 MASTER");
    }

    @Test
    void aStandbyWithoutItsLinkNeverTakesOver() {
        Rig rig = Rig.on(
                TREE, managers("h0", "h3"), portDown().on("h3").at(SECOND).lasting(60 * SECOND));
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(120 * SECOND);
        assertThat(states(rig, "h3")).containsExactly("0 STANDBY", "40 DISCOVERING", "61 STANDBY");
        assertThat(bystander.asyncEvents).isEmpty();
        assertThat(rig.resultSoFar().measure("sm.failover_s")).isZero();
    }

    @Test
    void aManagerOnASwitchStaysMasterAndHasThoseItLostRegisterAgain() {
        Rig rig = Rig.on(
                TREE, managers("spine0"), portDown().on("spine0").at(SECOND).lasting(25 * SECOND));
        Peer bystander = new Peer(rig, "h1", QpType.UD);
        rig.runUntil(40 * SECOND);
        assertThat(states(rig, "spine0")).containsExactly("0 MASTER");
        assertThat(bystander.asyncEvents).containsExactly(CLIENT_REREGISTER);
    }
}
